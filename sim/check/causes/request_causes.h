#pragma once

#include "sim/check/causes/explanation.h"

// The causes of errors that blame servers, or the time that they took.
namespace cuvee::sim::check {

/// Explains an error that a server has sent, or that the broker made of an unusable reply. Gives
/// nothing if no reply to this query can be its source.
[[nodiscard]] std::optional<Explanation> explain_reply(const Circumstances& run,
                                                       const QueryError& error);
/// Explains a 425: the server that it names refused or cut a connection.
[[nodiscard]] Explanation explain_lost_connection(const Circumstances& run,
                                                  const QueryError& error);
/// Explains a 427: each server that it names left a request unanswered, and for a reason.
[[nodiscard]] Explanation explain_silence(const Circumstances& run, const QueryError& error);
/// Whether it is the one error by which a multi-stage query reports all its failed requests.
[[nodiscard]] bool is_failed_stage(const QueryError& error);
[[nodiscard]] Explanation explain_failed_stage(const Circumstances& run, const QueryError& error);
/// Explains a 250 or a 400 that names no server: the time was up, and something had used it.
[[nodiscard]] Explanation explain_timeout(const Circumstances& run);

}  // namespace cuvee::sim::check
