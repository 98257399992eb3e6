#include "sim/check/causes/request_causes.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/check/causes/query_causes.h"

namespace cuvee::sim::check {
namespace {

constexpr std::string_view failed_stage_opening = "Error dispatching query to server: ";
/// A link that has been silent this long breaks its connections.
constexpr Duration silence_that_cuts = 15min;

/// "west-server1" for "west/server1", as in its address and in the label "west-server1_O".
std::string host_of(std::string node) {
  std::ranges::replace(node, '/', '-');
  return node;
}

bool names_server(const QueryError& error, const std::string& server) {
  return says(error, host_of(server) + "_") || says(error, host_of(server) + ":");
}

Cause request_cause(Cause::Kind kind, const std::string& server, const Trouble* trouble,
                    const Exchange* exchange) {
  Cause cause{.kind = kind,
              .fault = fault_of(trouble),
              .cluster = std::string(cluster_of(server)),
              .server = server};
  if (exchange != nullptr) {
    cause.table = exchange->table;
    cause.segments = exchange->segments;
  }
  return cause;
}

const Exchange* find_unanswered(const Circumstances& run, const std::string& server) {
  const std::deque<Exchange>& exchanges = *run.query.exchanges;
  const auto found = std::ranges::find_if(exchanges, [&](const Exchange& exchange) {
    return exchange.server == server && std::min(exchange.answered, exchange.garbled) >=
                                            std::min(run.query.ended, run.deadline().from);
  });
  return found == exchanges.end() ? nullptr : &*found;
}

std::optional<Objection> check_time_is_up(const Circumstances& run, Instant time) {
  if (time >= run.deadline().from) {
    return std::nullopt;
  }
  return Objection{fmt::format("it gave up after {}, and its timeout is {}",
                               to_string(time - run.query.began),
                               to_string(run.deadline().from - run.query.began))};
}

/// Whether a healthy server may have been asked too late to answer. Each server that failed before
/// it may have used half of the time left, and so may the earlier rounds of a multi-stage query.
bool lacks_time(const Circumstances& run) {
  Instant start = run.query.began;
  if (run.query.intent.shape == Intent::Shape::stages) {
    for (const Exchange& exchange : *run.query.exchanges) {
      start = exchange.answered <= run.query.ended ? std::max(start, exchange.answered) : start;
    }
  }
  Duration left = run.deadline().from - start;
  std::size_t retries = run.facts.limits.retries;
  for (const std::string& server : run.servers()) {
    if (retries > 0 && !run.condition(server).is_well()) {
      --retries;
      left /= 2;
    }
  }
  return left <= run.trip_time();
}

std::optional<Cause> find_lost_connection(const Circumstances& run, const std::string& server) {
  const ServerCondition& condition = run.condition(server);
  const Trouble* trouble = condition.refusal;
  if (trouble == nullptr && condition.stall != nullptr &&
      run.query.ended - condition.stall->from >= silence_that_cuts) {
    trouble = condition.stall;
  }
  if (trouble == nullptr) {
    return std::nullopt;
  }
  return request_cause(Cause::Kind::unreachable_server, server, trouble,
                       find_unanswered(run, server));
}

Explanation explain_no_reply(const Circumstances& run, const std::string& server) {
  if (std::optional<Cause> cause = find_lost_connection(run, server)) {
    return caused_by(*std::move(cause));
  }
  if (std::optional<Objection> objection = check_time_is_up(run, run.query.ended)) {
    return *std::move(objection);
  }
  const ServerCondition& condition = run.condition(server);
  const Exchange* open = find_unanswered(run, server);
  // Other troubles can hold up a connection, so that the request never shows on the wire.
  if (condition.stall != nullptr &&
      (open != nullptr || !condition.stall->is({Symptom::slowness}))) {
    return caused_by(request_cause(Cause::Kind::silent_server, server, condition.stall, open));
  }
  if (const Trouble* pause = run.broker_trouble(Symptom::pause)) {
    return caused_by(request_cause(Cause::Kind::paused_broker, server, pause, open));
  }
  if (condition.is_crowded) {
    return caused_by(request_cause(Cause::Kind::request_queue, server, nullptr, open));
  }
  if (lacks_time(run)) {
    return caused_by(request_cause(Cause::Kind::short_timeout, server, nullptr, open));
  }
  return Objection{open != nullptr
                       ? fmt::format("{} was healthy, in reach, and had the time", server)
                       : fmt::format("{} has answered all that it was asked", server)};
}

/// Explains why a server sent that error. A server that refuses a valid request with no fault on it
/// was asked the wrong thing.
Explanation explain_server_error(const Circumstances& run, const Exchange& exchange,
                                 const QueryError& error) {
  const auto caused = [&](Cause::Kind kind, const Trouble* trouble) {
    return caused_by(request_cause(kind, exchange.server, trouble, &exchange));
  };
  if (const Trouble* injected =
          run.troubles.find({exchange.sent, exchange.answered}, [&](const Trouble& trouble) {
            return trouble.is({Symptom::errors}) && trouble.is_in(exchange.server) &&
                   trouble.effect.code == to_number(error.code);
          })) {
    return caused(Cause::Kind::server_error, injected);
  }
  switch (error.code) {
    // These speak of the server's own state, on which the request has no bearing.
    case ErrorCode::server_shutting_down:
    case ErrorCode::server_out_of_capacity:
    case ErrorCode::server_table_missing:
    case ErrorCode::server_segment_missing:
      return caused(Cause::Kind::server_error,
                    run.troubles.find({exchange.sent, exchange.answered}, [&](const Trouble& own) {
                      return own.is({Symptom::down, Symptom::offline}) &&
                             own.is_in(exchange.server);
                    }));
    case ErrorCode::execution_timeout:
      if (std::optional<Objection> objection = check_time_is_up(run, exchange.answered)) {
        return *std::move(objection);
      }
      return caused(Cause::Kind::silent_server, run.condition(exchange.server).stall);
    default:
      break;
  }
  Explanation refusal = explain_refusal(run, error);
  if (refusal) {
    refusal->front().server = exchange.server;
    refusal->front().cluster = exchange.cluster;
  } else if (run.may_be_older(exchange.server) && says(error, "Unsupported function")) {
    return caused(Cause::Kind::older_server, nullptr);
  }
  return refusal;
}

/// The codes that a broker may give for a reply that it cannot use.
std::vector<QueryError> errors_for(const Exchange& exchange) {
  if (exchange.garbled != never) {
    return {{ErrorCode::merge_response}};
  }
  return exchange.errors.empty() ? std::vector<QueryError>{{ErrorCode::server_segment_missing}}
                                 : exchange.errors;
}

Explanation explain_failure(const Circumstances& run, const Exchange& exchange,
                            const QueryError& error) {
  if (exchange.reply_size > run.facts.limits.reply_bytes) {
    Cause cause = request_cause(Cause::Kind::limit, exchange.server, nullptr, &exchange);
    cause.setting = "cuvee.broker.max.reply.bytes";
    return caused_by(std::move(cause));
  }
  if (exchange.garbled != never) {
    const Trouble* trouble =
        run.troubles.find({exchange.sent, exchange.garbled}, [&](const Trouble& each) {
          return each.is({Symptom::garbling}) && each.is_in(exchange.server);
        });
    return caused_by(
        request_cause(Cause::Kind::garbled_reply, exchange.server, trouble, &exchange));
  }
  return explain_server_error(run, exchange, error);
}

/// The servers that a list such as "2 servers [west-server1_O, west-server2_R] not responded"
/// names must each have left a request unanswered.
Explanation explain_mute_servers(const Circumstances& run, const std::string& labels) {
  std::vector<Cause> causes;
  for (const std::string& label : split_names(labels)) {
    const std::string host = label.substr(0, label.rfind('_'));
    const auto server = std::ranges::find(run.servers(), host, host_of);
    if (server == run.servers().end()) {
      return Objection{fmt::format("{} has nothing that the query asks for", label)};
    }
    CUVEE_ASSIGN(const std::vector<Cause> own, explain_no_reply(run, *server));
    if (std::ranges::count(causes, own.front()) == 0) {
      causes.push_back(own.front());
    }
  }
  return causes;
}

std::optional<std::string> mute_labels(const QueryError& error) {
  const std::size_t end = error.message.find("] not responded");
  return end == std::string::npos
             ? std::nullopt
             : text_between(std::string_view(error.message).substr(0, end), "[", "]");
}

}  // namespace

std::optional<Explanation> explain_reply(const Circumstances& run, const QueryError& error) {
  std::optional<Explanation> explanation;
  for (const Exchange& exchange : *run.query.exchanges) {
    if (!is_failure(run, exchange)) {
      continue;
    }
    for (const QueryError& own : errors_for(exchange)) {
      const bool is_source = own.message.empty()
                                 ? own.code == error.code && names_server(error, exchange.server)
                                 : own == error;
      if (is_source && !(explanation && *explanation)) {
        explanation = explain_failure(run, exchange, error);
      }
    }
  }
  return explanation;
}

Explanation explain_lost_connection(const Circumstances& run, const QueryError& error) {
  for (const std::string& server : run.servers()) {
    if (names_server(error, server)) {
      if (std::optional<Cause> cause = find_lost_connection(run, server)) {
        return caused_by(*std::move(cause));
      }
      return Objection{fmt::format("{} was up, and nothing refused its connections", server)};
    }
  }
  return Objection{"it names no server that has anything that the query asks for"};
}

Explanation explain_silence(const Circumstances& run, const QueryError& error) {
  const std::string labels = mute_labels(error).value_or("");
  if (labels.empty()) {
    return Objection{"it names no server"};
  }
  return explain_mute_servers(run, labels);
}

bool is_failed_stage(const QueryError& error) { return says(error, failed_stage_opening); }

Explanation explain_failed_stage(const Circumstances& run, const QueryError& error) {
  const std::string named = run.topology.server_node(
      text_between(error.message.substr(0, error.message.find("': ")), "of cluster '", "'")
          .value_or(""),
      *text_between(error.message, failed_stage_opening, ","));
  CUVEE_ASSIGN(std::vector<Cause> causes,
               explain_mute_servers(run, mute_labels(error).value_or("")));
  bool may_be_timeout = run.query.ended >= run.deadline().from;
  for (const Exchange& exchange : *run.query.exchanges) {
    if (!is_failure(run, exchange)) {
      continue;
    }
    for (const QueryError& own : errors_for(exchange)) {
      if (own.message.empty() ? names_server(error, exchange.server) : says(error, own.message)) {
        CUVEE_ASSIGN(const std::vector<Cause> more, explain_failure(run, exchange, own));
        causes.push_back(more.front());
        may_be_timeout = may_be_timeout || own.code == ErrorCode::execution_timeout ||
                         own.code == ErrorCode::scheduling_timeout;
      }
    }
  }
  if (const std::optional<Cause> older = find_older_server(run, error)) {
    causes.push_back(*older);
    causes.back().server = named;
  }
  if (std::ranges::count(causes, named, &Cause::server) == 0) {
    return Objection{fmt::format("no request to {} has failed", named)};
  }
  if (error.code == ErrorCode::execution_timeout && !may_be_timeout) {
    return *check_time_is_up(run, run.query.ended);
  }
  return causes;
}

Explanation explain_timeout(const Circumstances& run) {
  if (std::optional<Objection> objection = check_time_is_up(run, run.query.ended)) {
    return *std::move(objection);
  }
  if (const Trouble* pause = run.broker_trouble(Symptom::pause)) {
    return caused_by({.kind = Cause::Kind::paused_broker, .fault = fault_of(pause)});
  }
  // `available` judges whether the requests had to take that long.
  return caused_by({.kind = Cause::Kind::short_timeout});
}

}  // namespace cuvee::sim::check
