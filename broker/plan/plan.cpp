#include "broker/plan/plan.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "broker/base/text.h"
#include "broker/execute/relational_operators.h"
#include "broker/leaf/timestamp_index.h"
#include "broker/leaf/wall_clock.h"
#include "broker/plan/multi_stage.h"
#include "broker/plan/single_stage.h"
#include "broker/sql/errors.h"

namespace cuvee {
namespace {

constexpr std::string_view null_handling_option = "enableNullHandling";

QueryResult<std::int32_t> read_count_option(const QueryOptions& options, std::string_view name,
                                            std::int32_t otherwise) {
  const auto option = options.find(name);
  if (option == options.end()) {
    return otherwise;
  }
  const Result<Value> number = parse_value(Type::int32, option->second);
  if (!number || number->as_integer() < 1) {
    return named_error(
        ErrorCode::query_validation,
        fmt::format("{} must be a number between 1 and 2^31-1, got: {}", name, option->second));
  }
  return static_cast<std::int32_t>(number->as_integer());
}

QueryResult<RowBounds> row_bounds_of(const Statement& statement, const PlanSettings& settings) {
  RowBounds bounds{statement.query.offset, statement.query.limit.value_or(settings.default_limit),
                   settings.groups_max};
  if (bounds.limit > settings.limit_max) {
    return named_error(ErrorCode::query_validation,
                       fmt::format("Value for 'LIMIT' ({}) exceeds maximum allowed value of {}",
                                   bounds.limit, settings.limit_max));
  }
  CUVEE_ASSIGN(bounds.groups_max,
               read_count_option(statement.options, "numGroupsLimit", settings.groups_max));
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
  // The broker has applied these itself, to the whole query.
  options.erase("filteredAggregationsSkipEmptyGroups");
  options.erase("maxServerResponseSizeBytes");
  if (null_handling) {
    options[std::string(null_handling_option)] = "true";
  }
  return options;
}

/// Pinot's single-stage parser reads such a join, and only then refuses it, with another code.
bool is_plain(const ast::Source& source) {
  if (const auto& join = source.join) {
    return join->using_columns.empty() && is_plain(join->left) && is_plain(join->right);
  }
  return !source.alias;
}

}  // namespace

QueryResult<std::optional<std::string>> table_to_read(const Statement& statement) {
  if (const auto& from = statement.query.body.from; from && from->join && !is_plain(*from)) {
    return needs_multi_stage("a JOIN", from->position);
  }
  if (statement.needs_multi_stage) {
    return *statement.needs_multi_stage;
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
  const Semantics semantics{.null_handling = handles_nulls(statement.options, settings),
                            .zone = settings.zone};
  CUVEE_ASSIGN(BoundQuery query,
               bind_query(statement.query, schema, semantics, statement.overrides));
  use_timestamp_indexes(query, schema);
  Plan plan;
  plan.limits_ = settings.limits;
  plan.zone_ = settings.zone;
  std::vector<Leaf> leaves;
  if (table) {
    CUVEE_ASSIGN(const RowBounds bounds, row_bounds_of(statement, settings));
    leaves.push_back({.table = *table,
                      .null_handling = semantics.null_handling,
                      .options = options_for_servers(statement.options, semantics.null_handling),
                      .zone = settings.zone});
    CUVEE_ASSIGN(plan.root_, plan_single_stage(query, bounds, leaves[0]));
    plan.limit_ = bounds.limit;
  } else {
    const Definition row{"row", {}, Type::int32};
    CUVEE_ASSIGN(std::vector<Evaluator> literals, compile_all(query.select, {}, semantics));
    plan.root_ = make_project(make_values({&row, 1}, one_row_batch()), query.select, query.names,
                              std::move(literals));
  }
  plan.leaves_ = std::make_shared<const std::vector<Leaf>>(std::move(leaves));
  return plan;
}

QueryResult<Plan> Plan::make_multi_stage(const Statement& statement, const TableFinder& find_table,
                                         const PlanSettings& settings) {
  const QueryOptions& options = statement.options;
  MultiStageSettings chosen{.null_handling = handles_nulls(options, settings),
                            .bytes_max = settings.limits.bytes_max};
  chosen.options = options_for_servers(options, chosen.null_handling);
  chosen.options.erase("useMultistageEngine");
  CUVEE_ASSIGN(chosen.groups_max,
               read_count_option(options, "numGroupsLimit", settings.groups_max));
  const auto strict = options.find("errorOnNumGroupsLimit");
  chosen.fails_on_groups_limit =
      strict != options.end() && equals_ignoring_case(strict->second, "true");

  Plan plan;
  plan.limits_ = settings.limits;
  plan.zone_ = settings.zone;
  for (const auto& [name, limit] : {std::pair("maxRowsInJoin", &plan.limits_.join_rows_max),
                                    std::pair("maxRowsInWindow", &plan.limits_.window_rows_max)}) {
    CUVEE_ASSIGN(*limit, read_count_option(options, name, static_cast<std::int32_t>(*limit)));
  }
  CUVEE_ASSIGN(BoundRelation query,
               bind_relation(statement.query, find_table, chosen.null_handling, settings.zone));
  CUVEE_ASSIGN(MultiStagePlan planned, plan_multi_stage(std::move(query), chosen));
  plan.root_ = std::move(planned.root);
  plan.leaves_ = std::make_shared<const std::vector<Leaf>>(std::move(planned.leaves));
  plan.key_filters_ =
      std::make_shared<const std::vector<KeyFilter>>(std::move(planned.key_filters));
  return plan;
}

int Plan::round_count() const {
  return leaves_->empty() ? 0 : std::ranges::max_element(*leaves_, {}, &Leaf::round)->round + 1;
}

Workspace Plan::start() const {
  Workspace work{.limits = limits_};
  work.inputs.resize(leaves_->size());
  for (const Leaf& leaf : *leaves_) {
    work.readers.push_back(leaf.readers);
  }
  return work;
}

QueryResult<std::vector<Leaf>> Plan::narrow(int round, Workspace& work,
                                            const StopFlag& stop) const {
  std::vector<Leaf> leaves = *leaves_;
  Execution execution{work, stop};
  for (const KeyFilter& filter :
       key_filters_ ? std::span(*key_filters_) : std::span<const KeyFilter>()) {
    if (Leaf& leaf = leaves[filter.leaf]; leaf.round == round) {
      CUVEE_ASSIGN(Expression keys, filter.condition(execution));
      leaf.filter = leaf.filter ? Expression::call(Op::logical_and,
                                                   {*std::move(leaf.filter), std::move(keys)})
                                : std::move(keys);
    }
  }
  return leaves;
}

QueryResult<Batch> Plan::run(Workspace& work, const StopFlag& stop) const {
  Execution execution{work, stop};
  CUVEE_TRY(work.check_room(0));
  CUVEE_ASSIGN(Batch rows, root_->run(execution));
  show_in_zone(rows, zone_);
  return rows;
}

std::size_t Plan::foresee_pairs(const Workspace& work) const {
  constexpr double pairs_max = 1e15;
  double pairs = 0;
  std::ignore = root_->foresee(work, pairs);
  return static_cast<std::size_t>(std::min(pairs, pairs_max));
}

}  // namespace cuvee
