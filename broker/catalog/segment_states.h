#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "broker/helix/resource_state.h"

namespace cuvee {

/// A table's ideal state or external view, packed for reading. A ResourceState can be edited, but
/// takes several times the memory. Segments have positions, in the order of their names.
class SegmentStates {
 public:
  struct Replica {
    std::uint32_t server = 0;  ///< See server_of().
    ReplicaState state = ReplicaState::offline;
  };

  /// Decodes a znode's bytes without ever holding them as a whole Record.
  [[nodiscard]] static Result<SegmentStates> decode(std::string_view bytes);

  [[nodiscard]] std::size_t size() const { return segments_.size(); }
  [[nodiscard]] std::string_view name(std::size_t position) const {
    return name_of(segments_[position]);
  }
  [[nodiscard]] std::optional<std::size_t> find(std::string_view segment) const;
  /// The segment's replicas, in the order of their servers' ids.
  [[nodiscard]] std::span<const Replica> replicas(std::size_t position) const;
  /// The replicas of the named segment. Empty if it is not listed.
  [[nodiscard]] std::span<const Replica> replicas_of(std::string_view segment) const;
  [[nodiscard]] const std::string& server_of(Replica replica) const {
    return servers_[replica.server];
  }
  /// The state of one replica, or `offline` if it is not listed.
  [[nodiscard]] ReplicaState state_of(std::string_view segment, std::string_view server) const;

  bool enabled = true;
  /// HYBRID_TABLE_TIME_BOUNDARY, if it is set and positive.
  std::optional<std::int64_t> time_boundary_ms;

 private:
  /// Ranges of `names_` and of `replicas_`.
  struct Entry {
    std::uint32_t name_start;
    std::uint32_t name_size;
    std::uint32_t first_replica;
    std::uint32_t replica_count;
  };

  [[nodiscard]] std::string_view name_of(const Entry& entry) const {
    return std::string_view(names_).substr(entry.name_start, entry.name_size);
  }
  void finish();

  std::vector<Entry> segments_;
  std::string names_;
  std::vector<Replica> replicas_;
  std::vector<std::string> servers_;
};

}  // namespace cuvee
