#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/check/record/call_record.h"
#include "sim/check/record/current_records.h"
#include "sim/check/record/query_record.h"

namespace cuvee::sim::check {

/// Checks the `endpoints` invariant: what a broker says of itself is true. That covers its health,
/// uptime and metrics, and the ids, counts and headers around each answer.
class EndpointCheck {
 public:
  /// The arguments must outlive this object.
  EndpointCheck(const Topology& topology, const CurrentRecords& records)
      : topology_(topology), records_(records) {}

  void on_mark(std::string_view broker, const Event& event, Instant now);
  /// Counts an answer that has reached its client, and checks its fields. `reply` has the status
  /// and the headers.
  [[nodiscard]] std::optional<std::string> on_answer(const QueryRecord& query,
                                                     const HttpResponse& reply,
                                                     const BrokerResponse& response, Instant now);
  /// Checks a broker's reply to a call.
  [[nodiscard]] std::optional<std::string> on_reply(const CallRecord& call, int status,
                                                    std::string_view body, Instant now);

 private:
  /// One run of a broker's process.
  struct Life {
    Instant started = never;
    Instant ready = never;
    Instant draining = never;
    std::string start_time = {};                      ///< What /start-time has said.
    std::map<std::int64_t, TimeWindow> queries = {};  ///< When each ran, by its id.
    /// When the answers that add to each counter reached their clients, by the counter's sample.
    NameMap<std::vector<Instant>> counted = {};
    std::size_t answers = 0;
  };

  [[nodiscard]] std::optional<std::string> check_metrics(const Life& life, const CallRecord& call,
                                                         std::string_view body) const;

  const Topology& topology_;
  const CurrentRecords& records_;
  NameMap<Life> lives_;
};

/// Checks the ids and counts in the response to a query that has ended, and whether it has rows
/// beside its errors.
[[nodiscard]] std::optional<std::string> check_response_form(const BrokerFacts& broker,
                                                             const QueryRecord& query,
                                                             const BrokerResponse& response);

/// Checks the reply to a GET under /debug, if the broker must be up to date on its own cluster.
[[nodiscard]] std::optional<std::string> check_debug_reply(const MentionReader& reader,
                                                           const CurrentRecords& records,
                                                           const CallRecord& call, int status,
                                                           std::string_view body);

}  // namespace cuvee::sim::check
