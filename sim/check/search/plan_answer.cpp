#include "sim/check/search/plan_answer.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace cuvee::sim::check {
namespace {

/// Numbers of segments, by cluster and table.
using SegmentCounts = std::map<std::pair<std::string, std::string>, std::size_t>;

/// Gives "west" for "name" in "CLUSTER(name:west)".
std::string argument_of(std::string_view step, const std::string& name) {
  const std::string_view rest = step.substr(step.find(name + ":") + name.size() + 1);
  return std::string(rest.substr(0, rest.find_first_of(",)")));
}

/// Gives nothing unless each row follows its parent, and each server is under a table in a cluster.
std::optional<SegmentCounts> read_planned_segments(const Batch& plan) {
  if (plan.types() != std::vector{Type::string, Type::int32, Type::int32}) {
    return std::nullopt;
  }
  SegmentCounts counts;
  // By a row's id, the cluster and the table that it is under.
  std::map<std::int64_t, SegmentCounts::key_type> places;
  for (std::size_t row = 0; row < plan.row_count(); ++row) {
    const std::string_view step = plan.columns[0].text(row);
    const std::int64_t parent = plan.columns[2].integer(row);
    if (row > 0 && !places.contains(parent)) {
      return std::nullopt;
    }
    auto place = row > 0 ? places.at(parent) : SegmentCounts::key_type();
    if (step.starts_with("CLUSTER(")) {
      place.first = argument_of(step, "name");
    } else if (step.starts_with("TABLE(")) {
      place.second = argument_of(step, "name");
    } else if (step.starts_with("SERVER(")) {
      std::size_t count = 0;
      if (place.first.empty() || place.second.empty() ||
          !absl::SimpleAtoi(argument_of(step, "segments"), &count)) {
        return std::nullopt;
      }
      counts[place] += count;
    }
    if (!places.emplace(plan.columns[1].integer(row), std::move(place)).second) {
      return std::nullopt;
    }
  }
  return counts;
}

/// Whether the table had at least that many segments, and without a flag no more that were due.
bool fits_moment(const AnswerCase& answer, const TableMoment& moment, std::size_t count) {
  std::size_t due = 0;
  std::size_t all = 0;
  for (const auto& [name, status] : moment.segments) {
    const std::size_t times = answer.intent.counts_replicas ? status.replicas : 1;
    all += times;
    due += status.counts && !status.downtime ? times : 0;
  }
  return count <= all && (answer.is_flagged || count >= due);
}

}  // namespace

std::optional<std::string> check_plan(const AnswerCase& answer, std::span<const Reading> readings) {
  if (!answer.exchanges.empty()) {
    return "it is only to be explained, but asks " + answer.exchanges.front().server;
  }
  if (!answer.response.rows) {
    return std::nullopt;
  }
  const std::optional<SegmentCounts> planned = read_planned_segments(*answer.response.rows);
  if (!planned) {
    return "the rows of its plan do not form a tree of clusters, tables and servers";
  }
  const TimeWindow window = answer.table_window();
  for (auto [place, count] : *planned) {
    const auto& [cluster, table] = place;
    for (const Pruning& pruning : readings.empty() ? std::span<Pruning>() : readings[0].prunings) {
      count += pruning.cluster == cluster && pruning.table == table ? pruning.segments.size() : 0;
    }
    const auto known = answer.history.find(cluster);
    if (known == answer.history.end() || !known->second.tables.contains(table) ||
        std::ranges::none_of(
            known->second.tables.at(table).moments().during(window.from, window.until),
            [&](const auto& moment) { return fits_moment(answer, moment.value, count); })) {
      return fmt::format("its plan reads or prunes {} segments of {}/{}, which fits no moment",
                         count, cluster, table);
    }
  }
  return std::nullopt;
}

}  // namespace cuvee::sim::check
