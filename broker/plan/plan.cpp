#include "broker/plan/plan.h"

#include <algorithm>

#include <fmt/format.h>

#include "broker/plan/single_stage.h"
#include "broker/protocol/text.h"
#include "broker/sql/errors.h"

namespace cuvee {
namespace {

constexpr std::string_view null_handling_option = "enableNullHandling";

QueryResult<RowBounds> row_bounds_of(const Statement& statement, const PlanSettings& settings) {
  RowBounds bounds{statement.query.offset, statement.query.limit.value_or(settings.default_limit),
                   settings.groups_max};
  if (bounds.limit > settings.limit_max) {
    return named_error(ErrorCode::query_validation,
                       fmt::format("Value for 'LIMIT' ({}) exceeds maximum allowed value of {}",
                                   bounds.limit, settings.limit_max));
  }
  if (const auto option = statement.options.find("numGroupsLimit");
      option != statement.options.end()) {
    const Result<Value> number = parse_value(Type::int32, option->second);
    if (!number || number->as_integer() < 1) {
      return named_error(
          ErrorCode::query_validation,
          fmt::format("numGroupsLimit must be a number between 1 and 2^31-1, got: {}",
                      option->second));
    }
    bounds.groups_max = static_cast<std::int32_t>(number->as_integer());
  }
  return bounds;
}

bool handles_nulls(const QueryOptions& options, const PlanSettings& settings) {
  const auto option = options.find(null_handling_option);
  return option == options.end() ? settings.null_handling
                                 : equals_ignoring_case(option->second, "true");
}

QueryOptions options_for_servers(QueryOptions options, bool null_handling) {
  // Final values cannot be merged.
  options.erase("serverReturnFinalResult");
  options.erase("serverReturnFinalResultKeyUnpartitioned");
  if (null_handling) {
    options[std::string(null_handling_option)] = "true";
  }
  return options;
}

}  // namespace

QueryResult<std::optional<std::string>> table_to_read(const Statement& statement) {
  if (statement.needs_multi_stage) {
    return *statement.needs_multi_stage;
  }
  if (const std::optional<ast::Source>& from = statement.query.body.from; from && from->arguments) {
    return not_supported(fmt::format("The table function {}", from->table), from->position);
  }
  if (!reads_table(statement.query)) {
    return std::nullopt;
  }
  if (!statement.query.body.from) {
    return named_error(ErrorCode::query_validation, "Data source (FROM clause) not found");
  }
  return statement.query.body.from->table;
}

QueryResult<Plan> Plan::make(const Statement& statement, const Schema& schema,
                             const PlanSettings& settings) {
  CUVEE_ASSIGN(const std::optional<std::string> table, table_to_read(statement));
  const Semantics semantics{.null_handling = handles_nulls(statement.options, settings)};
  CUVEE_ASSIGN(const BoundQuery query, bind_query(statement.query, schema, semantics));
  Plan plan;
  std::vector<Leaf> leaves;
  if (table) {
    CUVEE_ASSIGN(const RowBounds bounds, row_bounds_of(statement, settings));
    leaves.push_back({.table = *table,
                      .null_handling = semantics.null_handling,
                      .options = options_for_servers(statement.options, semantics.null_handling)});
    CUVEE_ASSIGN(plan.root_, plan_single_stage(query, bounds, leaves[0]));
    plan.limit_ = bounds.limit;
  } else {
    CUVEE_ASSIGN(plan.root_, make_project(make_one_row(), query.select, query.names, semantics));
  }
  plan.leaves_ = std::make_shared<const std::vector<Leaf>>(std::move(leaves));
  return plan;
}

QueryResult<Answer> Plan::run(std::vector<std::vector<LeafRows>> inputs,
                              const StopFlag& stop) const {
  inputs.resize(leaves_->size());
  const bool groups_limit_reached = std::ranges::any_of(inputs, [](const auto& replies) {
    return std::ranges::any_of(replies, &LeafRows::groups_limit_reached);
  });
  Execution execution{std::move(inputs), stop};
  CUVEE_ASSIGN(Batch rows, root_->run(execution));
  return Answer{std::move(rows), groups_limit_reached};
}

}  // namespace cuvee
