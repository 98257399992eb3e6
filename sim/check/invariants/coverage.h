#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sim/check/model/reading.h"

namespace cuvee::sim::check {

/// Something wrong with an answer, on one way of explaining it.
struct Finding {
  /// How far that explanation got. The one that got furthest is the one worth showing.
  enum class Stage { counts, table, segments, boundary, documents, model, rows };

  Stage stage = Stage::counts;
  std::string invariant;
  std::string summary;
  std::vector<std::string> evidence;
};

/// A segment is there once for each replica that was read.
using SegmentNames = std::multiset<std::string_view>;

/// A moment of a source that the segments read from it could belong to.
struct Cover {
  bool exists = false;
  /// They count, so the broker must have pruned them. They point into the history.
  std::vector<std::string_view> unread;
  bool has_segments = false;
  std::optional<std::int64_t> start_time_ms = {};  ///< The earliest of its segments.
  /// Of an offline table: the boundary set by hand, or else the latest end time of its segments.
  std::optional<std::int64_t> boundary_ms;
  std::optional<std::int64_t> end_time_ms;
  bool pushed_hourly = false;

  bool operator==(const Cover&) const = default;
};

/// Whether the broker may still take a segment for new, and leave it out.
using MayBeMissed = std::function<bool(const SegmentStanding::Lapse&)>;

/// The distinct covers within the window, those with the fewest unread segments first. If there is
/// none, why.
[[nodiscard]] Result<std::vector<Cover>, Finding> find_covers(const Source& source,
                                                              const SegmentNames& read,
                                                              Window window,
                                                              const MayBeMissed& may_be_missed);

/// For a flagged answer, which may be as short and as stale as it likes: the segments must have
/// stood side by side at some time.
[[nodiscard]] std::optional<Finding> check_side_by_side(const Source& source,
                                                        const SegmentNames& read, Instant until);

}  // namespace cuvee::sim::check
