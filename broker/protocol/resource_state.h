#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "broker/protocol/record.h"

namespace cuvee {

/// A state that we do not know is read as `offline`.
enum class ReplicaState { offline, online, consuming, error };

/// "ONLINE" and so on.
[[nodiscard]] std::string_view to_string(ReplicaState state);
[[nodiscard]] ReplicaState parse_replica_state(std::string_view text);
/// Fails for a state that Pinot does not have: taken as OFFLINE, it would hide its segment.
[[nodiscard]] Result<ReplicaState> read_replica_state(std::string_view partition,
                                                      std::string_view text);
[[nodiscard]] constexpr bool is_serving(ReplicaState state) {
  return state == ReplicaState::online || state == ReplicaState::consuming;
}

/// By instance id.
using Replicas = NameMap<ReplicaState>;

/// An ideal state or an external view: they have one shape. A table's partitions are its segments,
/// on servers; those of brokerResource are tables and logical tables, on brokers.
struct ResourceState {
  std::string resource;
  NameMap<Replicas> partitions;
  bool enabled = true;
  /// HYBRID_TABLE_TIME_BOUNDARY, if it is set and positive.
  std::optional<std::int64_t> time_boundary_ms;
  /// The remaining simple fields, kept so that a rewrite loses nothing.
  StringMap settings;

  /// An ideal state with Pinot's settings and no partition.
  [[nodiscard]] static ResourceState create(std::string_view resource, int replicas);
  /// `offline` if it is not listed.
  [[nodiscard]] ReplicaState state_of(std::string_view partition, std::string_view instance) const;

  [[nodiscard]] static Result<ResourceState> from_record(Record record);
  [[nodiscard]] Record to_record() const;
  bool operator==(const ResourceState&) const = default;
};

/// What one participant, in one session, says that it holds of one resource.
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
