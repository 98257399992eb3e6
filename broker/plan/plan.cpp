#include "broker/plan/plan.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "broker/base/containers.h"
#include "broker/base/text.h"
#include "broker/bind/single_stage/binder.h"
#include "broker/leaf/wall_clock.h"
#include "broker/plan/planner.h"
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

bool handles_nulls(const QueryOptions& options, const PlanSettings& settings) {
  const std::optional<std::string> option = find_value(options, null_handling_option);
  return option ? equals_ignoring_case(*option, "true") : settings.null_handling;
}

QueryOptions options_for_servers(QueryOptions options, bool null_handling) {
  // Final values cannot be merged.
  options.erase("serverReturnFinalResult");
  options.erase("serverReturnFinalResultKeyUnpartitioned");
  // The broker has applied the next two options itself, to the whole query.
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
  const QueryResult<std::int32_t> groups_max =
      read_count_option(statement.options, "numGroupsLimit", settings.groups_max);
  QueryResult<std::int64_t> limit = statement.query.limit.value_or(settings.default_limit);
  if (*limit > settings.limit_max) {
    limit = named_error(ErrorCode::query_validation,
                        fmt::format("Value for 'LIMIT' ({}) exceeds maximum allowed value of {}",
                                    *limit, settings.limit_max));
  } else if (!groups_max) {
    limit = groups_max.error();
  }
  CUVEE_ASSIGN(LogicalPlan query, bind_single_stage(statement, schema, semantics, limit));
  Plan plan;
  plan.limits_ = settings.limits;
  plan.zone_ = settings.zone;
  PlannerSettings chosen{.is_single_stage = true, .on_server = semantics, .in_broker = semantics};
  if (table) {
    constexpr std::int64_t most = INT32_MAX;
    plan.limit_ = *limit;
    chosen.in_broker = single_stage_broker_semantics(semantics);
    chosen.groups_max = *groups_max;
    chosen.ungrouped_limit = static_cast<std::int32_t>(std::clamp<std::int64_t>(
        std::min(statement.query.offset, most) + std::min(*limit, most), 1, most));
    chosen.options = options_for_servers(statement.options, semantics.null_handling);
  }
  CUVEE_ASSIGN(PhysicalPlan physical, plan_query(std::move(query), std::move(chosen)));
  plan.physical_ = std::make_shared<const PhysicalPlan>(std::move(physical));
  return plan;
}

QueryResult<Plan> Plan::make_multi_stage(const Statement& statement, const TableFinder& find_table,
                                         const PlanSettings& settings) {
  const QueryOptions& options = statement.options;
  PlannerSettings chosen{.on_server = {.null_handling = handles_nulls(options, settings)},
                         .bytes_max = settings.limits.bytes_max};
  chosen.options = options_for_servers(options, chosen.on_server.null_handling);
  chosen.options.erase("useMultistageEngine");
  CUVEE_ASSIGN(chosen.groups_max,
               read_count_option(options, "numGroupsLimit", settings.groups_max));
  chosen.ungrouped_limit = chosen.groups_max;
  chosen.fails_on_groups_limit =
      equals_ignoring_case(find_value(options, "errorOnNumGroupsLimit").value_or(""), "true");

  Plan plan;
  plan.limits_ = settings.limits;
  plan.zone_ = settings.zone;
  for (const auto& [name, limit] : {std::pair("maxRowsInJoin", &plan.limits_.join_rows_max),
                                    std::pair("maxRowsInWindow", &plan.limits_.window_rows_max)}) {
    CUVEE_ASSIGN(*limit, read_count_option(options, name, static_cast<std::int32_t>(*limit)));
  }
  CUVEE_ASSIGN(LogicalPlan query, bind_multi_stage(statement.query, find_table,
                                                   chosen.on_server.null_handling, settings.zone));
  query.relation = rewrite(std::move(query.relation));
  CUVEE_ASSIGN(PhysicalPlan physical, plan_query(std::move(query), std::move(chosen)));
  plan.physical_ = std::make_shared<const PhysicalPlan>(std::move(physical));
  return plan;
}

std::span<const Leaf> Plan::leaves() const { return physical_->leaves; }

int Plan::round_count() const {
  return leaves().empty() ? 0 : std::ranges::max_element(leaves(), {}, &Leaf::round)->round + 1;
}

Workspace Plan::start() const {
  Workspace work{.limits = limits_, .readers = transformed(leaves(), &Leaf::readers)};
  work.inputs.resize(leaves().size());
  return work;
}

QueryResult<std::vector<Leaf>> Plan::narrow(int round, Workspace& work,
                                            const StopFlag& stop) const {
  std::vector<Leaf> leaves = physical_->leaves;
  Execution execution{work, stop};
  for (const RuntimeFilter& filter : physical_->runtime_filters) {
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
  CUVEE_ASSIGN(Batch rows, physical_->root->run(execution));
  show_in_zone(rows, zone_);
  return rows;
}

std::size_t Plan::estimate_pairs(const Workspace& work) const {
  constexpr double pairs_max = 1e15;
  double pairs = 0;
  std::ignore = physical_->root->estimate_rows(work, pairs);
  return static_cast<std::size_t>(std::min(pairs, pairs_max));
}

}  // namespace cuvee
