#include "sim/check/search/plan_answer.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "broker/base/text.h"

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

/// Gives the rows that a single-stage query would have for the plan's text, in which a step is
/// indented by two more spaces than its parent.
std::optional<Batch> read_plan_text(const Batch& answer) {
  const std::optional<std::size_t> place = answer.find("PLAN");
  if (!place || answer.row_count() != 1 || !answer.columns[*place].text(0).ends_with('\n')) {
    return std::nullopt;
  }
  const std::vector<std::string> lines =
      absl::StrSplit(to_absl(answer.columns[*place].text(0)), '\n');
  Batch plan{{"Operator", "Operator_Id", "Parent_Id"},
             {Column(Type::string), Column(Type::int32), Column(Type::int32)}};
  std::vector<std::int64_t> parents = {0};
  for (const std::string& line : std::span(lines).subspan(1, lines.size() - 2)) {
    const std::size_t indent = line.find_first_not_of(' ');
    if (indent % 2 != 0 || indent / 2 >= parents.size()) {
      return std::nullopt;
    }
    parents.resize(indent / 2 + 1);
    plan.columns[2].append_integer(parents.back());
    plan.columns[0].append_text(line.substr(indent));
    plan.columns[1].append_integer(parents.emplace_back(std::ssize(plan.columns[0])));
  }
  return plan;
}

}  // namespace

std::optional<std::string> check_multi_stage_plan(const AnswerCase& answer, std::size_t leaves) {
  // A line break in a literal cannot be told from the end of a step.
  if (!answer.response.rows ||
      answer.response.rows->columns[0].text(0).find('\n') != std::string::npos) {
    return std::nullopt;
  }
  const std::optional<Batch> plan = read_plan_text(*answer.response.rows);
  if (!plan || plan->row_count() == 0 || !read_planned_segments(*plan)) {
    return "the text of its plan is no tree of steps, clusters, tables and servers";
  }
  std::size_t gathers = 0;
  for (std::size_t row = 0; row < plan->row_count(); ++row) {
    gathers += plan->columns[0].text(row).starts_with("GATHER(") ? 1 : 0;
  }
  return gathers < leaves ? std::optional("its plan leaves out a table that it would read")
                          : std::nullopt;
}

std::optional<std::string> check_plan(const AnswerCase& answer, std::span<const Reading> readings) {
  if (!answer.exchanges.empty()) {
    return "it is only to be explained, but asks " + answer.exchanges.front().server;
  }
  if (!answer.response.rows) {
    return std::nullopt;
  }
  std::optional<SegmentCounts> planned = read_planned_segments(*answer.response.rows);
  if (!planned) {
    return "the rows of its plan do not form a tree of clusters, tables and servers";
  }
  const TimeWindow window = answer.table_window();
  // Half of a hybrid table may be left out, if it gives no time boundary.
  if (const std::vector<Resolution> resolutions =
          resolve_table(answer.history, answer.facts, answer.intent, window);
      resolutions.size() == 1 && !resolutions[0].is_hybrid &&
      answer.intent.called_clusters.empty()) {
    for (const SourceTable& source : resolutions[0].sources) {
      if (source.history->moments().throughout(window, &TableMoment::exists)) {
        planned->try_emplace({source.cluster, source.table}, 0);
      }
    }
  }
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
