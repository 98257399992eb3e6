#pragma once

#include <optional>
#include <string>
#include <vector>

#include "story.h"

namespace cuvee::sim {

/// A story about failures, of which only `flagged-for-a-reason` and `available` are heard. Both
/// servers of east have e_0, and only server1 has e_1. The links have no latency.
class Incident : public Story {
 public:
  /// One request for a segment of e_OFFLINE. Its times count from the start of its query.
  struct Request {
    std::string server;
    std::string segment = "e_0";
    Duration sent{};
    std::optional<Duration> answered = sent;
    std::optional<QueryError> error = {};
  };

  struct Outcome {
    ClientQuery question = {
        "SELECT SUM(n) FROM e WHERE n < 3", "", {}, "SELECT TOTAL(n) FROM e WHERE n < 3"};
    std::vector<Request> requests = {};
    std::vector<QueryError> errors = {};
    Duration takes = 1ms;
  };

  Incident();

  /// Puts one fault in force, in place of any others.
  void strike(Symptom symptom, const std::string& node, const std::string& peer = {}, int code = 0);
  void set_stopping(const std::string& server, bool is_stopping);
  /// The violation that the query causes, as "invariant: summary", or "" for none.
  std::string play(const Outcome& outcome);
  /// What the checker has found behind the errors of the last query.
  [[nodiscard]] const std::vector<Cause>& causes() const { return checker.causes_of(last_tag_); }

 private:
  /// The right answer to the usual question, from the reply to that request, with e_1 pruned. An
  /// answer that is wrong is judged no further.
  BrokerResponse answer_from(std::int64_t query_id, std::int64_t request_id);

  std::int64_t last_id_ = 1000;
  std::string last_tag_;
};

/// The 427 that names those servers, such as "east-server1_O".
[[nodiscard]] QueryError no_response_from(const std::string& labels);

}  // namespace cuvee::sim
