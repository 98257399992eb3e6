#pragma once

#include <deque>
#include <optional>
#include <string>

#include "broker/helix/record.h"
#include "broker/wire/broker_response.h"
#include "sim/check/record/cause.h"
#include "sim/check/record/intent.h"
#include "sim/check/record/users.h"
#include "sim/check/record/wire_log.h"

namespace cuvee::sim::check {

/// What a broker has claimed of one query, in order.
struct QueryClaims {
  std::vector<LeafClaim> leaves;
  std::vector<MergeClaim> merges;
};

/// What the checker knows of one query that a client has sent.
struct QueryRecord {
  ClientQuery question;
  bool is_recovery = false;  ///< It was asked after the last step, when every fault had ended.
  bool is_answered = false;
  BrokerSettingsPtr settings;  ///< The settings of the broker that takes it. Null if unknown.
  // The members below are set once a broker has begun the query.
  std::string broker;
  std::string id;
  Intent intent;
  std::optional<User> caller;  ///< Set if the settings are known, and they let the caller in.
  /// The tables that it names. They are found only where access rules or system tables need them.
  std::vector<TableMention> tables;
  const std::deque<Exchange>* exchanges = nullptr;
  QueryClaims claims;
  Instant began;
  Duration paused_before{};  ///< How long the broker had been paused, in all, when it began.
  Instant ended = never;
  /// A copy of BrokerRecord::heard from when the query ended, since the broker may restart before
  /// the answer arrives.
  NameMap<Instant> heard;
  Instant broker_started;
  std::size_t running_before = 0;  ///< The other queries that its broker was running at its start.
  bool is_throttled = false;       ///< Its answer has come, with a 429.
  std::vector<Cause> causes;       ///< Of the errors in its answer.
};

/// One query that a broker has begun, whether or not the checker was told of it.
struct Arrival {
  Instant began;
  Instant ended = never;
  const QueryRecord* query = nullptr;               ///< Null if the checker was not told.
  const std::deque<Exchange>* exchanges = nullptr;  ///< Never null.
};

/// What the checker knows of one broker.
struct BrokerRecord {
  NameMap<Instant> heard;  ///< When it last heard from each cluster's ZooKeeper since it started.
  struct Running {
    std::string tag;  ///< Empty for a query that has none.
    Arrival* arrival = nullptr;
  };
  NameMap<Running> running;      ///< By request id.
  std::deque<Arrival> arrivals;  ///< Oldest first.
  Instant started;
  Duration paused{};
  std::optional<Instant> paused_since;

  [[nodiscard]] Duration paused_until(Instant now) const {
    return paused + (now - paused_since.value_or(now));
  }
};

/// Surrounds the evidence of a violation with the query's SQL, its requests to servers and the
/// errors of its response. `response` may be null.
[[nodiscard]] std::vector<std::string> with_context(std::vector<std::string> evidence,
                                                    const QueryRecord& query,
                                                    const BrokerResponse* response);

}  // namespace cuvee::sim::check
