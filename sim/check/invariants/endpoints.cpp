#include "sim/check/invariants/endpoints.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>

#include "broker/base/text.h"

namespace cuvee::sim::check {
namespace {

std::optional<std::string> check_http_fields(const QueryRecord& query, const HttpResponse& reply,
                                             const BrokerResponse& response) {
  const QueryError* first = response.errors.empty() ? nullptr : &response.errors.front();
  const std::string code = std::to_string(first != nullptr ? to_number(first->code) : -1);
  if (query.question.node == query.broker && reply.header("X-Pinot-Error-Code") != code) {
    return fmt::format("its header X-Pinot-Error-Code is not {}", code);
  }
  const int due =
      first != nullptr && query.question.wants_error_status ? http_status_of(first->code) : 200;
  if (reply.status != due) {
    return fmt::format("its status is HTTP {}, and should be {}", reply.status, due);
  }
  return std::nullopt;
}

/// Reads Prometheus's text format. A sample's name keeps its labels, and loses "cuvee_broker_".
NameMap<double> read_samples(std::string_view text) {
  constexpr std::string_view prefix = "cuvee_broker_";
  NameMap<double> samples;
  for (const std::string& line : split(text, '\n')) {
    const std::size_t space = line.rfind(' ');
    if (double value = 0;
        line.starts_with(prefix) && absl::SimpleAtod(line.substr(space + 1), &value)) {
      samples[line.substr(prefix.size(), space - prefix.size())] = value;
    }
  }
  return samples;
}

}  // namespace

void EndpointCheck::on_mark(std::string_view broker, const Event& event, Instant now) {
  switch (event.kind) {
    case EventKind::node_start:
      lives_[std::string(broker)] = {.started = now};
      break;
    case EventKind::broker_ready:
      lives_[std::string(broker)].ready = now;
      break;
    case EventKind::node_drain:
      lives_[std::string(broker)].draining = now;
      break;
    case EventKind::query_begin:
      lives_[std::string(broker)].queries[*event.query_id] = {now, never};
      break;
    case EventKind::query_end:
      lives_[std::string(broker)].queries[*event.query_id].until = now;
      break;
    default:
      break;
  }
}

std::optional<std::string> EndpointCheck::on_answer(const QueryRecord& query,
                                                    const HttpResponse& reply,
                                                    const BrokerResponse& response, Instant now) {
  if (Life& life = lives_[query.broker]; query.began > life.started) {
    ++life.answers;
    const char* outcome = !response.is_partial() ? "complete"
                          : response.rows        ? "partial"
                                                 : "failed";
    life.counted[fmt::format(R"(queries_total{{outcome="{}"}})", outcome)].push_back(now);
    life.counted["query_seconds_count"].push_back(now);
    for (const QueryError& error : response.errors) {
      const ErrorCode code = is_known(error.code) ? error.code : ErrorCode::unknown;
      life.counted[fmt::format(R"(exceptions_total{{code="{}"}})", to_number(code))].push_back(now);
    }
  }
  const std::optional<std::string> summary = check_http_fields(query, reply, response);
  return summary || query.ended == never
             ? summary
             : check_response_form(topology_.brokers.at(query.broker), query, response);
}

std::optional<std::string> EndpointCheck::on_reply(const CallRecord& call, int status,
                                                   std::string_view body, Instant now) {
  Life& life = lives_[call.call.node];
  if (life.started >= call.sent) {
    return std::nullopt;  // Either of two processes may have answered.
  }
  const bool was_serving = life.ready < call.sent && life.draining == never;
  if (call.gets("health") && life.draining < call.sent && status != 503) {
    return fmt::format("it gets HTTP {}, although the broker is shutting down", status);
  }
  const bool is_about_itself =
      call.gets("health") || call.gets("uptime") || call.gets("start-time") || call.gets("metrics");
  if (is_about_itself && was_serving && status != 200 && status != 401) {
    return fmt::format("it gets HTTP {}, although the broker is ready", status);
  }
  if (status != 200) {
    return std::nullopt;
  }
  if (std::int64_t seconds = -1;
      call.gets("uptime") &&
      (!absl::SimpleAtoi(to_absl(body), &seconds) || seconds < (call.sent - life.started) / 1s ||
       seconds > (now - life.started) / 1s)) {
    return fmt::format("it says {}, but the broker started {} ago", body,
                       to_string(now - life.started));
  }
  if (call.gets("start-time")) {
    const std::string before = std::exchange(life.start_time, std::string(body));
    if (!body.ends_with('Z') || (!before.empty() && before != body)) {
      return fmt::format("it says {}, which is no instant or not what it said before", body);
    }
  }
  return call.gets("metrics") ? check_metrics(life, call, body) : std::nullopt;
}

std::optional<std::string> EndpointCheck::check_metrics(const Life& life, const CallRecord& call,
                                                        std::string_view body) const {
  // The least and the most that each sample may be. One that is not shown counts as 0.
  NameMap<std::pair<double, double>> bounds;
  const NameMap<double> samples = read_samples(body);
  // A query whose answer has not reached a client may have added to any counter, and more than
  // once to that of an error code.
  const auto unseen = static_cast<double>(life.queries.size() - life.answers);
  const auto leeway = [&](const std::string& sample) {
    return sample.starts_with("exceptions") && unseen > 0 ? HUGE_VAL : unseen;
  };
  for (const auto& [sample, value] : samples) {
    if (sample.starts_with("queries_total") || sample.starts_with("exceptions_total")) {
      bounds[sample] = {0, leeway(sample)};
    }
  }
  for (const auto& [sample, times] : life.counted) {
    bounds[sample] = {std::ranges::lower_bound(times, call.sent) - times.begin(),
                      static_cast<double>(times.size()) + leeway(sample)};
  }
  auto& [fewest, most] = bounds["queries_running"];
  for (const auto& [id, ran] : life.queries) {
    fewest += ran.from < call.sent && ran.until == never ? 1 : 0;
    most += ran.until >= call.sent ? 1 : 0;
  }
  const BrokerFacts& facts = topology_.brokers.at(call.call.node);
  std::vector<std::string> clusters = facts.remotes;
  clusters.push_back(facts.cluster);
  for (const std::string& cluster : clusters) {
    if (records_.is_known(call.call.node, cluster, call.sent)) {
      bounds[fmt::format(R"(cluster_available{{cluster="{}",role="{}"}})", cluster,
                         cluster == facts.cluster ? "local" : "remote")] = {1, 1};
    }
  }
  for (const auto& [sample, range] : bounds) {
    const double value = samples.contains(sample) ? samples.at(sample) : 0;
    if (value < range.first || value > range.second) {
      return fmt::format("its metric {} is {}, and must be from {} to {}", sample, value,
                         range.first, range.second);
    }
  }
  return std::nullopt;
}

}  // namespace cuvee::sim::check
