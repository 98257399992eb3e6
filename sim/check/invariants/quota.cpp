#include "sim/check/invariants/quota.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "broker/base/text.h"

namespace cuvee::sim::check {
namespace {

constexpr std::size_t admissions_kept_max = 256;

}  // namespace

void QuotaCheck::on_start(std::string_view broker) { admissions_.erase(std::string(broker)); }

std::optional<std::string> QuotaCheck::on_end(const QueryRecord& query) {
  const std::deque<Exchange>& exchanges = *query.exchanges;
  if (exchanges.empty()) {
    return std::nullopt;
  }
  const std::string& cluster = topology_.brokers.at(query.broker).cluster;
  using enum RateHistory::Subject::Kind;
  std::set<RateHistory::Subject> subjects = {
      {database, std::string(database_of(exchanges.front().table))},
      {logical_table, query.intent.full_table()},
      {application, query.intent.option("applicationName")}};
  for (const Exchange& exchange : exchanges) {
    if (exchange.cluster == cluster &&
        equals_ignoring_case(raw_table_name(exchange.table),
                             raw_table_name(query.intent.full_table()))) {
      subjects.insert({table, exchange.table});
    }
  }
  std::optional<std::string> excess;
  for (const RateHistory::Subject& subject : subjects) {
    if (history_.at(cluster).rates.has_had_own_rate(subject)) {
      excess =
          std::max(excess, admit(query.broker, subject, {query.began, exchanges.front().sent}));
    }
  }
  return excess;
}

std::optional<std::string> QuotaCheck::admit(const std::string& broker,
                                             const RateHistory::Subject& subject,
                                             Admission admission) {
  std::deque<Admission>& known = admissions_[broker][subject];
  known.insert(std::ranges::upper_bound(known, admission.earliest, {}, &Admission::earliest),
               admission);
  if (known.size() > admissions_kept_max) {
    known.pop_front();
  }
  const RateHistory& rates = history_.at(topology_.brokers.at(broker).cluster).rates;
  int count = 0;
  for (auto first = known.rbegin(); first != known.rend(); ++first) {
    if (first->latest > admission.latest) {
      continue;
    }
    ++count;
    const Instant seen = faults_.last_settled(first->earliest) - topology_.news_time();
    const std::optional<double> share = rates.largest_share(subject, {seen, admission.latest});
    if (!share) {
      break;
    }
    const Duration span = admission.latest - first->earliest;
    if (count >
        *share * std::chrono::duration<double>(span).count() + std::max(*share, 1.0) + 1e-6) {
      return fmt::format("{} admitted {} queries on {} in {}, and its share is {:g} a second",
                         broker, count, subject.name, to_string(span), *share);
    }
  }
  return std::nullopt;
}

std::vector<ZnodeWrite> QuotaCheck::lifts() const {
  std::vector<ZnodeWrite> writes;
  for (const auto& [name, cluster] : history_) {
    for (const auto& [path, data] : cluster.rates.lifted()) {
      writes.push_back({name, path, data});
    }
  }
  return writes;
}

}  // namespace cuvee::sim::check
