#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sim/check/model/resolution.h"
#include "sim/check/record/query_record.h"
#include "sim/check/record/trouble_log.h"

namespace cuvee::sim::check {

/// One table that a query names, with all that the broker may have taken the name to mean.
struct NamedSource {
  Intent intent;
  std::vector<Resolution> resolutions;
};

/// How a broker stood with one cluster's ZooKeeper when a query began.
struct Contact {
  /// The last moment at which it must have been current. It is `always` if the broker may never
  /// have read the cluster.
  Instant current_at;
  /// The states of the cluster that it may have acted on.
  TimeWindow view;
  const Trouble* trouble = nullptr;  ///< What has kept it from being current since then.
};

/// What stood between a broker and one server while a query ran.
struct ServerCondition {
  const Trouble* refusal = nullptr;  ///< It fails connections at once: a crash or a refused link.
  const Trouble* stall = nullptr;    ///< It may hold a request up for any time.
  bool is_crowded = false;           ///< A request may have had to wait for its turn.
  bool has_failed = false;           ///< A reply to this query was of no use.

  [[nodiscard]] bool may_stall() const { return stall != nullptr || is_crowded; }
  [[nodiscard]] bool is_well() const { return refusal == nullptr && !may_stall() && !has_failed; }
};

/// The record of a run as it bears on one answered query: what the broker can have known, what was
/// wrong with the servers, and how long healthy ones take. `flagged-for-a-reason` and `available`
/// both reason from it. It works each thing out when it is first asked for, since most answers need
/// little.
class Circumstances {
 public:
  /// The arguments must outlive this object, and must not change meanwhile.
  Circumstances(const Topology& run_topology, const History& run_history,
                const TroubleLog& run_troubles, const BrokerRecord& its_broker,
                const QueryRecord& the_query, const BrokerResponse& its_response);

  const Topology& topology;
  const History& history;
  const TroubleLog& troubles;
  const BrokerRecord& broker;
  const BrokerFacts& facts;
  const QueryRecord& query;
  const BrokerResponse& response;

  [[nodiscard]] Contact contact_at(std::string_view cluster, Instant time) const;
  [[nodiscard]] const Contact& contact(const std::string& cluster) const;
  [[nodiscard]] TimeWindow view(const std::string& cluster) const { return contact(cluster).view; }

  [[nodiscard]] const std::vector<NamedSource>& names() const;
  /// Each physical table that the query may read, once.
  [[nodiscard]] const std::vector<SourceTable>& sources() const;
  /// Whether a record of that table, or one that bears on every table, was written by hand.
  [[nodiscard]] bool is_tampered(const std::string& cluster, std::string_view table) const;
  /// An option of the query, by its name in lower case.
  [[nodiscard]] std::optional<std::string> option(const std::string& name) const;

  [[nodiscard]] const Timeline<InstanceStatus>& instance(const std::string& cluster,
                                                         std::string_view id) const;
  /// Whether the broker may have taken that replica to be online, on a server that takes queries.
  [[nodiscard]] bool may_route(const std::string& cluster, const std::string& id,
                               const ReplicaLife& replica) const;
  /// Whether the broker must have done so.
  [[nodiscard]] bool must_route(const std::string& cluster, const std::string& id,
                                const ReplicaLife& replica) const;
  /// The servers that the broker may have asked, by their nodes' names.
  [[nodiscard]] const std::set<std::string>& servers() const;
  [[nodiscard]] bool may_be_older(const std::string& server) const;
  [[nodiscard]] const ServerCondition& condition(const std::string& server) const;
  /// The latest trouble of the broker itself with that symptom while the query ran, or null.
  [[nodiscard]] const Trouble* broker_trouble(Symptom symptom) const;

  /// The query's deadline, under the shortest and the longest timeout that may apply.
  [[nodiscard]] TimeWindow deadline() const;
  /// The most that the broker and its servers can spend on computing, in all.
  [[nodiscard]] Duration work_time() const;
  /// The longest that a healthy server takes from being dialled to being heard.
  [[nodiscard]] Duration trip_time() const;

 private:
  /// How long the end of a connection that a trouble has broken may be on its way.
  [[nodiscard]] Duration closing_time() const;
  /// The time in which a trouble can have touched the query's requests.
  [[nodiscard]] TimeWindow exposure() const;
  [[nodiscard]] bool is_crowded(const std::string& server) const;

  mutable NameMap<Contact> contacts_;
  mutable NameMap<ServerCondition> conditions_;
  mutable std::optional<std::vector<NamedSource>> names_;
  mutable std::optional<std::vector<SourceTable>> sources_;
  mutable std::optional<std::set<std::string>> servers_;
  mutable std::optional<TimeWindow> deadline_;
  mutable std::optional<Duration> work_time_;
};

/// Whether the reply came, and a broker may be unable to use it. Where a filter must leave out
/// other partitions by their segments' names, a reply that covers other segments than those named
/// may have counted keys twice.
[[nodiscard]] bool is_failure(const Circumstances& run, const Exchange& exchange);

}  // namespace cuvee::sim::check
