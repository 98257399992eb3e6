#include "broker/service/metrics.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

namespace cuvee {
namespace {

std::string metric_label(std::string_view name, const std::string& value) {
  return fmt::format("{}=\"{}\"", name,
                     absl::StrReplaceAll(value, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}));
}

/// Writes one family's heading, and then its samples.
class MetricFamily {
 public:
  MetricFamily(std::string& text, std::string_view name, std::string_view type,
               std::string_view help)
      : text_(text), name_(fmt::format("cuvee_broker_{}", name)) {
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, type);
  }

  template <class Number>
  void add(const std::string& labels, Number value, std::string_view suffix = {}) {
    text_ +=
        fmt::format("{}{}{} {}\n", name_, suffix, labels.empty() ? "" : "{" + labels + "}", value);
  }

 private:
  std::string& text_;
  std::string name_;
};

void write_cluster_metrics(std::string& text, const FederationView& federation) {
  MetricFamily family(text, "cluster_available", "gauge", "1 while the cluster is available.");
  const auto add = [&](const ClusterView& cluster, const std::string& role) {
    family.add(metric_label("cluster", cluster.name) + "," + metric_label("role", role),
               cluster.is_available ? 1 : 0);
  };
  add(federation.local, "local");
  for (const ClusterView& remote : federation.remotes) {
    add(remote, "remote");
  }
}

void write_server_metrics(std::string& text, ServerPool& servers) {
  // A server that has moved has a link for each address, and must still be one series.
  struct Totals {
    std::size_t in_flight = 0;
    std::uint64_t failures = 0;
  };
  std::map<std::string, Totals> totals;
  for (auto& [server, link] : servers.links()) {
    Totals& total =
        totals[metric_label("cluster", server.cluster) + "," + metric_label("server", server.id)];
    total.in_flight += link.in_flight();
    total.failures += link.health().failure_count();
  }
  MetricFamily in_flight(text, "server_requests_in_flight", "gauge", "Requests not yet answered.");
  for (const auto& [labels, total] : totals) {
    in_flight.add(labels, total.in_flight);
  }
  MetricFamily failures(
      text, "server_failures_total", "counter",
      "Requests on which a server failed or was slow, even if a replica answered.");
  for (const auto& [labels, total] : totals) {
    failures.add(labels, total.failures);
  }
}

}  // namespace

void Metrics::count(const BrokerResponse& response) {
  const char* flagged = response.rows ? "partial" : "failed";
  ++outcomes_[response.is_partial() ? flagged : "complete"];
  for (const QueryError& error : response.errors) {
    ++errors_[to_number(is_known(error.code) ? error.code : ErrorCode::unknown)];
  }
  ++queries_;
  time_ms_ += response.time_used_ms;
  for (std::size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    buckets_[bucket] += response.time_used_ms <= bucket_bounds_ms[bucket] ? 1 : 0;
  }
}

std::string Metrics::to_text(Engine& engine, const FederationView& federation) const {
  std::string text;
  write_cluster_metrics(text, federation);
  MetricFamily(text, "queries_running", "gauge", "Queries not yet answered.")
      .add("", engine.running_queries());
  MetricFamily outcomes(text, "queries_total", "counter", "Queries answered.");
  for (const auto& [outcome, count] : outcomes_) {
    outcomes.add(metric_label("outcome", outcome), count);
  }
  MetricFamily errors(text, "exceptions_total", "counter", "Exceptions in answers, by error code.");
  for (const auto& [code, count] : errors_) {
    errors.add(metric_label("code", std::to_string(code)), count);
  }
  MetricFamily times(text, "query_seconds", "histogram", "Time from a query to its answer.");
  for (std::size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    times.add(fmt::format("le=\"{}\"", static_cast<double>(bucket_bounds_ms[bucket]) / 1000),
              buckets_[bucket], "_bucket");
  }
  times.add("le=\"+Inf\"", queries_, "_bucket");
  times.add("", static_cast<double>(time_ms_) / 1000, "_sum");
  times.add("", queries_, "_count");
  write_server_metrics(text, engine.servers());
  return text;
}

}  // namespace cuvee
