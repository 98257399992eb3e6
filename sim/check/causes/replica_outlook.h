#pragma once

#include <optional>
#include <span>
#include <string>

#include "sim/check/causes/circumstances.h"

namespace cuvee::sim::check {

/// One segment of one table of one cluster.
struct SegmentPlace {
  const std::string& cluster;
  const std::string& table;
  const TableHistory& history;
  const std::string& segment;
};

/// The time by which a broker must have had a segment's rows, and a server that could give them.
struct Promise {
  Instant due;
  std::string server;
};

/// Works out what a broker could have had from the replicas of a segment, by the rules of
/// docs/broker.md on retries, silence and failed servers.
class ReplicaOutlook {
 public:
  /// The arguments must outlive this object.
  ReplicaOutlook(const Circumstances& run, const WireLog& wire) : run_(run), wire_(wire) {}

  /// The latest time at which the rows arrive, if the broker first asks at `start` and tries the
  /// worst replicas first. Nothing if it may rightly go without them. `asked` are the requests for
  /// the segment that the wire shows.
  [[nodiscard]] std::optional<Promise> promise(const SegmentPlace& place, Instant start,
                                               std::span<const Exchange* const> asked) const;
  /// A replica that the broker must have preferred to that server at that time, since it had seen
  /// the server fail or fall silent, and had no cause to doubt the replica.
  [[nodiscard]] std::optional<std::string> better_replica(const SegmentPlace& place,
                                                          const std::string& server,
                                                          Instant time) const;

 private:
  /// Whether the broker must see the replica as one that can stand in for any other.
  [[nodiscard]] bool can_stand_in(const SegmentPlace& place, const std::string& id) const;
  [[nodiscard]] bool is_known_to_fail(const std::string& server, const std::string& table,
                                      Instant time) const;
  [[nodiscard]] bool is_above_doubt(const std::string& server) const;
  [[nodiscard]] bool has_retry_budget() const;

  const Circumstances& run_;
  const WireLog& wire_;
  mutable std::optional<bool> has_retry_budget_;
  /// By table and server, whether it has every segment that the table has online.
  mutable std::map<std::pair<const TableHistory*, std::string>, bool> has_whole_table_;
};

/// Whether a broker asks another replica after that reply, which it cannot use.
[[nodiscard]] bool calls_for_retry(const Exchange& failure);

}  // namespace cuvee::sim::check
