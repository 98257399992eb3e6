#include "broker/catalog/segment_states.h"

#include <algorithm>

namespace cuvee {

Result<SegmentStates> SegmentStates::decode(std::string_view bytes) {
  // The limit on a record's inflated size keeps every count within 32 bits.
  const auto narrow = [](std::size_t size) { return static_cast<std::uint32_t>(size); };
  SegmentStates states;
  NameMap<std::uint32_t> servers;
  const auto add = [&](const std::string& segment, const StringMap& replicas) -> Status {
    states.segments_.push_back({narrow(states.names_.size()), narrow(segment.size()),
                                narrow(states.replicas_.size()), narrow(replicas.size())});
    states.names_ += segment;
    for (const auto& [id, text] : replicas) {
      CUVEE_ASSIGN(const ReplicaState state, read_replica_state(segment, text));
      const auto [server, is_new] = servers.try_emplace(id, narrow(servers.size()));
      if (is_new) {
        states.servers_.push_back(id);
      }
      states.replicas_.push_back({server->second, state});
    }
    return {};
  };
  CUVEE_ASSIGN(Record rest, decode_record(bytes, add));
  CUVEE_ASSIGN(const ResourceState settings, ResourceState::from_record(std::move(rest)));
  states.enabled = settings.enabled;
  states.time_boundary_ms = settings.time_boundary_ms;
  states.finish();
  return states;
}

void SegmentStates::finish() {
  const auto by_name = [this](const Entry& entry) { return name_of(entry); };
  if (!std::ranges::is_sorted(segments_, {}, by_name)) {
    std::ranges::sort(segments_, {}, [this](const Entry& entry) {
      return std::pair(name_of(entry), entry.name_start);
    });
  }
  // If a key is written twice, Helix keeps the last.
  const auto repeated = std::ranges::unique(segments_.rbegin(), segments_.rend(), {}, by_name);
  segments_.erase(segments_.begin(), repeated.begin().base());
  segments_.shrink_to_fit();
  names_.shrink_to_fit();
  replicas_.shrink_to_fit();
}

std::optional<std::size_t> SegmentStates::find(std::string_view segment) const {
  const auto found = std::ranges::lower_bound(
      segments_, segment, {}, [this](const Entry& entry) { return name_of(entry); });
  if (found == segments_.end() || name_of(*found) != segment) {
    return std::nullopt;
  }
  return found - segments_.begin();
}

std::span<const SegmentStates::Replica> SegmentStates::replicas(std::size_t position) const {
  const Entry& entry = segments_[position];
  return std::span(replicas_).subspan(entry.first_replica, entry.replica_count);
}

std::span<const SegmentStates::Replica> SegmentStates::replicas_of(std::string_view segment) const {
  const std::optional<std::size_t> position = find(segment);
  return position ? replicas(*position) : std::span<const Replica>();
}

ReplicaState SegmentStates::state_of(std::string_view segment, std::string_view server) const {
  for (const Replica replica : replicas_of(segment)) {
    if (server_of(replica) == server) {
      return replica.state;
    }
  }
  return ReplicaState::offline;
}

}  // namespace cuvee
