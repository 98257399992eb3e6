#include "sim/check/invariants/coverage.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace cuvee::sim::check {
namespace {

std::size_t times_due(const Source& source, const SegmentStanding& standing) {
  return source.counts_replicas ? standing.replicas : 1;
}

bool holds_all(const Source& source, const TableMoment& moment, const SegmentNames& read) {
  return std::ranges::all_of(read, [&](std::string_view segment) {
    const auto found = moment.segments.find(segment);
    return found != moment.segments.end() &&
           read.count(segment) <= times_due(source, found->second);
  });
}

Cover make_cover(const Source& source, const TableMoment& moment, const SegmentNames& read,
                 const MayBeMissed& may_be_missed) {
  Cover cover{.exists = moment.exists,
              .has_segments = !moment.segments.empty(),
              .boundary_ms = moment.boundary_ms,
              .pushed_hourly = moment.pushed_hourly};
  for (const auto& [segment, standing] : moment.segments) {
    if (standing.start_time_ms) {
      cover.start_time_ms =
          std::min(*standing.start_time_ms, cover.start_time_ms.value_or(INT64_MAX));
    }
    const std::size_t times_read = read.count(segment);
    if (times_read == 0 && (!moment.exists || !standing.counts ||
                            (standing.lapse && may_be_missed(*standing.lapse)))) {
      continue;
    }
    if (standing.counts) {
      cover.unread.insert(cover.unread.end(), times_due(source, standing) - times_read, segment);
    }
    cover.end_time_ms = std::max(cover.end_time_ms, standing.end_time_ms);
  }
  return cover;
}

std::vector<std::string> describe_moments(const Source& source, Window window) {
  constexpr std::size_t shown_max = 4;
  const auto moments = source.history->moments().during(window.from, window.until);
  std::vector<std::string> lines;
  for (const auto& [since, moment] : moments.last(std::min(moments.size(), shown_max))) {
    std::vector<std::string> names;
    for (const auto& [segment, standing] : moment.segments) {
      names.push_back(segment + (standing.counts ? "" : " (new or empty)"));
    }
    const std::string state = !moment.exists    ? "did not exist"
                              : !moment.enabled ? "was disabled"
                                                : fmt::format("had [{}]", fmt::join(names, ", "));
    lines.push_back(fmt::format("from {}, {}/{} {}",
                                since == always ? "the start" : to_string(since.time_since_epoch()),
                                source.cluster, source.table, state));
  }
  return lines;
}

}  // namespace

std::optional<Finding> check_side_by_side(const Source& source, const SegmentNames& read,
                                          Instant until) {
  const auto moments = source.history->moments().during(always, until);
  if (std::any_of(moments.rbegin(), moments.rend(),
                  [&](const auto& moment) { return holds_all(source, moment.value, read); })) {
    return std::nullopt;
  }
  Finding finding{Finding::Stage::segments, "counted-once",
                  fmt::format("it reads [{}] of {}/{}, which never stood side by side",
                              fmt::join(read, ", "), source.cluster, source.table),
                  describe_moments(source, {always, until})};
  for (const auto& [newer, older] : source.history->replacements()) {
    if (read.contains(newer) && read.contains(older)) {
      finding.summary = fmt::format("it reads {} of {}/{} beside {}, which replaces it", older,
                                    source.cluster, source.table, newer);
    }
  }
  return finding;
}

Result<std::vector<Cover>, Finding> find_covers(const Source& source, const SegmentNames& read,
                                                Window window, const MayBeMissed& may_be_missed) {
  std::vector<Cover> covers;
  const auto moments = source.history->moments().during(window.from, window.until);
  for (auto entry = moments.rbegin(); entry != moments.rend(); ++entry) {
    const TableMoment& moment = entry->value;
    if (!source.suits(moment) || (moment.exists && !moment.enabled) ||
        !holds_all(source, moment, read)) {
      continue;
    }
    Cover cover = make_cover(source, moment, read, may_be_missed);
    if (std::ranges::find(covers, cover) == covers.end()) {
      const auto place = std::ranges::find_if(
          covers, [&](const Cover& other) { return other.unread.size() > cover.unread.size(); });
      covers.insert(place, std::move(cover));
    }
  }
  if (!covers.empty()) {
    return covers;
  }
  if (std::optional<Finding> finding = check_side_by_side(source, read, window.until)) {
    return *std::move(finding);
  }
  return Finding{Finding::Stage::segments, "complete-or-flagged",
                 fmt::format("it reads [{}] of {}/{} unflagged, which fits no moment since {}",
                             fmt::join(read, ", "), source.cluster, source.table,
                             to_string(std::max(window.from, Instant{}).time_since_epoch())),
                 describe_moments(source, window)};
}

}  // namespace cuvee::sim::check
