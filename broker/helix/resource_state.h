#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "broker/helix/record.h"

namespace cuvee {

/// The state of one replica. parse_replica_state() reads an unknown state as `offline`.
enum class ReplicaState { offline, online, consuming, error };

/// Helix's name for the state, such as "ONLINE".
[[nodiscard]] std::string_view to_string(ReplicaState state);
[[nodiscard]] ReplicaState parse_replica_state(std::string_view text);
/// Fails for a state that Pinot does not have, since reading it as OFFLINE would hide its segment.
[[nodiscard]] Result<ReplicaState> read_replica_state(std::string_view partition,
                                                      std::string_view text);
[[nodiscard]] constexpr bool is_serving(ReplicaState state) {
  return state == ReplicaState::online || state == ReplicaState::consuming;
}

/// The states of one partition's replicas, by instance id.
using Replicas = NameMap<ReplicaState>;

/// An ideal state or an external view, which have the same shape. For a table, the partitions are
/// its segments, and the replicas are on servers. For brokerResource, the partitions are tables and
/// logical tables, and the replicas are on brokers.
struct ResourceState {
  std::string resource;
  NameMap<Replicas> partitions;
  bool enabled = true;
  /// HYBRID_TABLE_TIME_BOUNDARY, if it is set and positive.
  std::optional<std::int64_t> time_boundary_ms;
  /// The remaining simple fields, kept so that a rewrite loses nothing.
  StringMap settings;

  /// Makes an ideal state with Pinot's settings and no partitions.
  [[nodiscard]] static ResourceState create(std::string_view resource, int replicas);
  /// A replica that is not listed is `offline`.
  [[nodiscard]] ReplicaState state_of(std::string_view partition, std::string_view instance) const;

  [[nodiscard]] static Result<ResourceState> from_record(Record record);
  [[nodiscard]] Record to_record() const;
  bool operator==(const ResourceState&) const = default;
};

/// Helix's current state: the partitions of one resource that one participant reports in one
/// session.
struct CurrentState {
  std::string resource;
  std::string session;
  NameMap<ReplicaState> partitions;

  [[nodiscard]] static Result<CurrentState> from_record(const Record& record);
  [[nodiscard]] Record to_record() const;
  bool operator==(const CurrentState&) const = default;
};

/// The name of Helix's state model for a table or for brokerResource.
[[nodiscard]] std::string_view state_model_of(std::string_view resource);

}  // namespace cuvee
