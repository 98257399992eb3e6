#include "sim/check/search/system_answer.h"

#include <algorithm>
#include <map>

#include "broker/base/text.h"
#include "sim/check/model/comparison.h"
#include "sim/check/model/system_rows.h"

namespace cuvee::sim::check {

std::optional<Finding> check_system_answer(const AnswerCase& answer, const QueryRecord& query,
                                           const CurrentRecords& records, Reference& reference,
                                           CheckCounts& counts) {
  const std::optional<Batch>& answered = answer.response.rows;
  if (answer.model.empty()) {
    counts.skip(SkipReason::no_model);
    return std::nullopt;
  }
  if (!query.caller || !std::ranges::all_of(query.tables, &TableMention::is_system_table) ||
      answer.response.statistics.groups_limit_reached || answered->find("errors_count") ||
      to_lower(answer.model).find("errors_count") != std::string::npos) {
    counts.skip(SkipReason::system_table);
    return std::nullopt;
  }
  std::string database =
      query.question.database.empty() ? answer.intent.option("database") : query.question.database;
  if (database.empty() || equals_ignoring_case(database, default_database)) {
    database = default_database;
  }
  const SystemRowMaker maker{
      records,
      answer.broker,
      answer.facts,
      *query.caller,
      database,
      answer.began,
      query.settings->number("cuvee.broker.small.cluster.segments").has_value()};
  std::map<std::string, SystemRows> by_name;
  std::vector<const ModelTable*> tables;
  for (const TableMention& mention : query.tables) {
    const auto [entry, is_new] =
        by_name.try_emplace(to_lower(mention.call ? mention.call->name() : mention.name));
    SystemRows& rows = entry->second;
    if (!is_new) {
      continue;
    }
    if (!maker.make(mention, rows)) {
      counts.skip(SkipReason::system_table);
      return std::nullopt;
    }
    if (rows.lacks_a_server && !answer.is_flagged && !answer.intent.may_need_no_server &&
        query.tables.size() == 1) {
      counts.skip(SkipReason::violation);
      return Finding{.invariant = Invariant::complete_or_flagged,
                     .summary = "it is not flagged, but a server that it reads is not active"};
    }
    tables.push_back(&rows.table);
  }
  ++counts.by_wire;
  ++counts.by_rows;
  auto difference =
      compare_with_model(reference, tables, answer.model, *answered, answer.facts.zone);
  if (!difference) {
    return Finding{.invariant = Invariant::bad_model,
                   .summary = "SQLite refuses the model: " + difference.error().message};
  }
  if (difference->empty()) {
    return std::nullopt;
  }
  const bool is_restricted = query.caller->is_restricted();
  return Finding{.invariant = is_restricted ? Invariant::access : answer.invariant(),
                 .summary = is_restricted ? "its rows are not those that its caller may see"
                                          : "its rows do not follow from the clusters' records",
                 .evidence = *std::move(difference)};
}

}  // namespace cuvee::sim::check
