#include "sim/check/causes/rate_causes.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "broker/base/text.h"
#include "sim/check/record/shard_call.h"

namespace cuvee::sim::check {
namespace {

using RateSubject = RateHistory::Subject;

/// A share that has just grown takes this long to give its whole burst.
constexpr Duration burst_refill_time = 1s;

/// The subjects that the end of a message, such as "table: orders", may stand for.
std::vector<RateSubject> read_subjects(const std::string& words) {
  const std::string name = words.substr(std::min(words.find(": "), words.size() - 2) + 2);
  if (words.starts_with("table: ")) {
    return {{RateSubject::Kind::logical_table, name},
            {RateSubject::Kind::table, with_table_type(name, TableType::offline)},
            {RateSubject::Kind::table, with_table_type(name, TableType::realtime)}};
  }
  return {{words.starts_with("database: ") ? RateSubject::Kind::database
                                           : RateSubject::Kind::application,
           name}};
}

bool may_count_against(const QueryRecord& query, const RateSubject& subject) {
  const Intent& intent = query.intent;
  if (subject.kind == RateSubject::Kind::application) {
    return read_options(query.question)["applicationname"] == subject.name;
  }
  if (intent.shape == Intent::Shape::other || intent.shape == Intent::Shape::no_table) {
    return true;
  }
  if (subject.kind == RateSubject::Kind::database) {
    return equals_ignoring_case(intent.database, subject.name);
  }
  const auto is_subject = [&](const std::string& table) {
    const std::string name = to_upper(intent.on_table(table).full_table());
    return name == to_upper(subject.name) || name == to_upper(raw_table_name(subject.name));
  };
  return is_subject(intent.table) || std::ranges::any_of(intent.tables, is_subject);
}

/// A query on several tables may be charged for one before another refuses it.
bool may_have_been_charged(const Arrival& arrival, const RateSubject& subject) {
  const QueryRecord* query = arrival.query;
  return query == nullptr || ((!query->is_throttled || query->intent.tables.size() > 1) &&
                              may_count_against(*query, subject));
}

/// Whether some span that ends with the query holds so many admissions that one more would pass
/// share × span + max(1, share).
bool may_be_used_up(const Circumstances& run, const RateSubject& subject) {
  const QueryRecord& query = run.query;
  const std::string& cluster = run.facts.cluster;
  const RateHistory& rates = run.history.at(cluster).rates;
  if (!may_count_against(query, subject) ||
      !rates.smallest_share(subject, run.view(cluster), run.facts.joins_as)) {
    return false;
  }
  int admitted = 0;
  for (const Arrival& arrival : run.broker.arrivals | std::views::reverse) {
    if (arrival.began < query.broker_started) {
      break;
    }
    if (arrival.began > query.ended || arrival.query == &query ||
        !may_have_been_charged(arrival, subject)) {
      continue;
    }
    ++admitted;
    const Instant charged =
        std::min({arrival.ended, query.began,
                  arrival.exchanges->empty() ? never : arrival.exchanges->front().sent});
    const TimeWindow seen{run.contact_at(cluster, arrival.began - burst_refill_time).view.from,
                          query.began};
    const double share = rates.smallest_share(subject, seen, run.facts.joins_as).value_or(0);
    const double span = std::chrono::duration<double>(query.began - charged).count();
    if (admitted + 1 > share * span + std::max(share, 1.0) - 1e-6) {
      return true;
    }
  }
  return false;
}

}  // namespace

Explanation explain_throttling(const Circumstances& run, const QueryError& error) {
  const std::optional<std::string> words = text_between(error.message, "query quota for ", "\n");
  if (!words || words->size() < 2) {
    if (run.query.running_before >= run.facts.limits.running_queries) {
      return caused_by({.kind = Cause::Kind::limit, .setting = "cuvee.broker.max.running.queries"});
    }
    return Objection{fmt::format("the broker was running {} other queries, and may run {}",
                                 run.query.running_before, run.facts.limits.running_queries)};
  }
  for (const RateSubject& subject : read_subjects(*words)) {
    if (may_be_used_up(run, subject)) {
      return caused_by(
          {.kind = Cause::Kind::query_rate, .cluster = run.facts.cluster, .setting = *words});
    }
  }
  return Objection{
      fmt::format("the broker had not used up its share of any rate of the {}", *words)};
}

}  // namespace cuvee::sim::check
