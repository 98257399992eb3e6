#include "broker/bind/single_stage/binder.h"

#include <algorithm>

#include <fmt/format.h>

#include "broker/base/containers.h"
#include "broker/bind/predicates.h"
#include "broker/bind/resolver.h"
#include "broker/bind/single_stage/columns.h"
#include "broker/bind/single_stage/overrides.h"
#include "broker/bind/time_text.h"
#include "broker/compute/aggregates/aggregate.h"
#include "broker/compute/filter.h"
#include "broker/compute/grouping.h"
#include "broker/sql/errors.h"

namespace cuvee {
namespace {

/// Bounds a select list once its stars are expanded.
constexpr std::size_t result_columns_max = 10 * sql_list_items_max;

bool is_constant_node(const ast::Node& node) {
  if (node.kind != ast::Node::Kind::call) {
    return node.kind == ast::Node::Kind::literal;
  }
  return !is_aggregate_name(node.name) && std::ranges::all_of(node.operands, is_constant_node);
}

bool has_aggregate(const Expression& expression) {
  return is_aggregate(expression) || std::ranges::any_of(expression.operands, has_aggregate);
}

/// Whether the expression has one value in each group.
bool is_grouped(const Expression& expression, const ExpressionList& keys) {
  if (expression.is_literal() || is_aggregate(expression) || keys.contains(expression)) {
    return true;
  }
  return expression.is_function() &&
         std::ranges::all_of(expression.operands,
                             [&](const Expression& operand) { return is_grouped(operand, keys); });
}

/// The ways in which expressions count every row. Resolved, all of them are COUNT(*).
struct RowCounts {
  bool by_star = false;
  bool by_value = false;

  void note(const ast::Node& node, Semantics semantics) {
    if (node.kind == ast::Node::Kind::call && !node.distinct && node.operands.size() == 1 &&
        callee_of(node).is("count")) {
      const bool is_star = is_single_stage_star(node.operands[0]);
      by_star |= is_star;
      by_value |= !is_star && (!semantics.null_handling || is_constant_node(node.operands[0]));
    }
    for (const ast::Node& operand : node.operands) {
      note(operand, semantics);
    }
  }
};

/// Leaves out the overrides whose COUNT(*) would match a COUNT that the query writes of a value.
QueryResult<std::vector<ast::Override>> keep_counts_apart(const ast::Query& query,
                                                          std::span<const ast::Override> overrides,
                                                          Semantics semantics) {
  std::vector<ast::Override> kept;
  if (overrides.empty()) {
    return kept;
  }
  RowCounts asked;
  for (const ast::SelectItem& item : query.body.items) {
    asked.note(item.expression, semantics);
  }
  for (const ast::OrderItem& item : query.order_by) {
    asked.note(item.expression, semantics);
  }
  if (query.body.having) {
    asked.note(*query.body.having, semantics);
  }
  for (const ast::Override& entry : overrides) {
    RowCounts replaced;
    replaced.note(entry.from, semantics);
    if (!replaced.by_star || !asked.by_value) {
      kept.push_back(entry);
    } else if (asked.by_star) {
      return named_error(ErrorCode::query_validation,
                         fmt::format("The table's expressionOverrideMap replaces {}, so a query "
                                     "cannot have both COUNT(*) and the COUNT of a value",
                                     entry.key));
    }
  }
  return kept;
}

/// Binds one SELECT in two passes. The first resolves its clauses to expressions with no star,
/// alias or ordinal left. The second checks their types and arranges them as a tree.
class Binder {
 public:
  Binder(const ast::Query& query, const Schema& schema, Semantics semantics,
         std::span<const ast::Override> overrides)
      : query_(query),
        body_(query.body),
        schema_(schema),
        on_server_(semantics),
        resolver_(body_.from ? body_.from->table : "", schema, semantics,
                  body_.from && body_.from->call),
        overrides_(overrides, schema, semantics) {}

  QueryResult<LogicalPlan> bind(const QueryResult<std::int64_t>& limit) && {
    if (body_.from && body_.from->alias) {
      return needs_multi_stage("an alias for a table", body_.from->position);
    }
    const bool has_table = reads_table(query_);
    CUVEE_TRY(bind_select_list(has_table));
    LogicalPlan plan;
    if (has_table) {
      CUVEE_TRY(bind_clauses());
      CUVEE_TRY(body_.distinct ? bind_distinct() : bind_aggregation());
      CUVEE_ASSIGN(const std::int64_t rows_max, limit);
      CUVEE_ASSIGN(Relation rows, build_tree());
      plan.relation =
          node_over(std::move(rows), rel::Order{std::move(order_by_), rows_max, query_.offset});
    } else {
      plan.relation = {rel::Values{{{"row", {}, Type::int32}}, one_row_batch()}};
    }
    plan.outputs = std::move(outputs_);
    return plan;
  }

 private:
  /// The tree below the query's order.
  QueryResult<Relation> build_tree() {
    rel::Scan scan{{body_.from->table}, source_columns()};
    std::vector<Expression> filter;
    if (where_) {
      CUVEE_TRY(make_zone_independent(*where_, scan.source, on_server_));
      CUVEE_ASSIGN(filter.emplace_back(), to_filter(*where_, scan.source, on_server_));
      // A real server does not answer a filter that it cannot build, so it is tried here first.
      CUVEE_TRY(compile_filter(filter[0], scan.source, on_server_));
    }
    if (keys_.empty() && aggregates_.empty()) {
      CUVEE_TRY(define_selection(scan));
      return filtered({std::move(scan)}, std::move(filter));
    }
    CUVEE_ASSIGN(Grouping grouping, Grouping::compile(keys_, aggregates_, scan.source, on_server_));
    std::vector<Expression> having;
    if (having_) {
      CUVEE_ASSIGN(having.emplace_back(),
                   to_filter(*having_, grouping.finals, single_stage_broker_semantics(on_server_)));
    }
    return filtered(node_over(filtered({std::move(scan)}, std::move(filter)),
                              define_groups(std::move(grouping))),
                    std::move(having));
  }

  /// The table's columns that the query uses, with the columns of timestamp indexes.
  [[nodiscard]] Layout source_columns() const {
    Layout source = resolver_.columns();
    if (!schema_.fields.empty() && schema_.fields.back().name.starts_with('$')) {
      const auto add = [&](const Expression& used) { add_indexed_columns(used, schema_, source); };
      std::ranges::for_each(outputs_, add, &Definition::expression);
      std::ranges::for_each(keys_, add);
      std::ranges::for_each(aggregates_, add);
      std::ranges::for_each(order_by_, add, &SortKey::expression);
      if (where_) {
        add(*where_);
      }
    }
    return source;
  }

  /// Servers compute the sort keys and the select list of a query without groups.
  QueryStatus define_selection(rel::Scan& scan) const {
    ExpressionList columns;
    const auto add = [&](const Expression& column) { columns.add_once(column); };
    std::ranges::for_each(order_by_, add, &SortKey::expression);
    std::ranges::for_each(outputs_, add, &Definition::expression);
    scan.columns.reserve(columns.size());
    for (const Expression& column : columns) {
      CUVEE_ASSIGN(const Evaluator typed, Evaluator::compile(column, scan.source, on_server_));
      scan.columns.push_back({{}, column, typed.type()});
    }
    return {};
  }

  /// Groups with aggregates are also ordered by their keys, last of all, so that no two tie.
  rel::Aggregate define_groups(Grouping grouping) {
    rel::Aggregate groups;
    for (std::size_t index = 0; index < grouping.finals.types.size(); ++index) {
      (index < keys_.size() ? groups.keys : groups.calls)
          .push_back({{}, grouping.finals.columns[index], grouping.finals.types[index]});
    }
    groups.compiled = std::make_shared<Grouping>(std::move(grouping));
    if (!aggregates_.empty()) {
      for (const Expression& key : keys_) {
        order_by_.push_back({key});
      }
      order_by_ = without_redundant_keys(std::move(order_by_));
    }
    return groups;
  }

  QueryResult<Expression> resolve(const ast::Node& node, const Resolver::Aliases& aliases = {}) {
    CUVEE_ASSIGN(Expression expression, resolver_.resolve(node, aliases));
    return apply_overrides(std::move(expression));
  }

  QueryResult<Expression> apply_overrides(Expression expression) {
    return overrides_.apply(std::move(expression),
                            [this](const ast::Override& entry, const Expression&) {
                              return resolve_replacement(entry, resolver_);
                            });
  }

  QueryStatus bind_select_list(bool has_table) {
    for (const auto& [node, alias] : body_.items) {
      if (alias && !aliases_.emplace(*alias, &node).second) {
        return needs_multi_stage(fmt::format("a second alias '{}'", *alias), node.position);
      }
      CUVEE_ASSIGN(std::vector<Expression> expressions, resolve_selected(node));
      for (Expression& expression : expressions) {
        std::string name = alias ? *alias : default_column_name(expression, has_table);
        outputs_.push_back({std::move(name), std::move(expression)});
      }
      if (outputs_.size() > result_columns_max) {
        return syntax_error(
            fmt::format("The result passes the limit of {} columns", result_columns_max),
            node.position);
      }
    }
    if (outputs_.empty()) {
      return named_error(ErrorCode::query_validation, "The table has no column to select");
    }
    return {};
  }

  QueryResult<std::vector<Expression>> resolve_selected(const ast::Node& node) {
    if (!is_single_stage_star(node)) {
      std::vector<Expression> one(1);
      CUVEE_ASSIGN(one[0], resolve(node));
      return one;
    }
    if (body_.distinct) {
      return needs_multi_stage("DISTINCT *", node.position);
    }
    CUVEE_ASSIGN(std::vector<Expression> columns, resolver_.expand_star(node));
    for (Expression& column : columns) {
      CUVEE_ASSIGN(column, apply_overrides(std::move(column)));
    }
    return columns;
  }

  QueryStatus bind_clauses() {
    if (body_.where) {
      CUVEE_ASSIGN(where_, resolve(*body_.where));
    }
    for (const ast::Node& node : body_.group_by) {
      CUVEE_ASSIGN(const Expression key, resolve_key(node));
      keys_.add_once(key);
    }
    if (body_.having) {
      CUVEE_ASSIGN(having_, resolve(*body_.having, aliases_));
    }
    for (const ast::OrderItem& item : query_.order_by) {
      CUVEE_ASSIGN(Expression key, resolve_key(item.expression));
      order_by_.push_back(
          {std::move(key), item.descending, item.nulls_last.value_or(!item.descending)});
    }
    order_by_ = without_redundant_keys(std::move(order_by_));
    return {};
  }

  /// An item of GROUP BY or ORDER BY, in which an integer is an ordinal.
  QueryResult<Expression> resolve_key(const ast::Node& node) {
    if (!is_whole_type(node.value.type())) {
      return resolve(node, aliases_);
    }
    const std::int64_t ordinal = node.value.as_integer();
    if (ordinal < 1 || ordinal > std::ssize(outputs_)) {
      return parsing_error(
          fmt::format("Expected Ordinal value to be between 1 and {}.", outputs_.size()));
    }
    return resolver_.repeat(outputs_[ordinal - 1].expression, node.position);
  }

  QueryStatus bind_distinct() {
    if (!body_.group_by.empty() || body_.having ||
        std::ranges::any_of(outputs_, has_aggregate, &Definition::expression)) {
      return needs_multi_stage("DISTINCT beside GROUP BY, HAVING or an aggregate");
    }
    for (const Definition& output : outputs_) {
      keys_.add_once(output.expression);
    }
    if (query_.limit == 0) {
      return needs_multi_stage("DISTINCT with LIMIT 0");
    }
    for (const SortKey& key : order_by_) {
      if (!keys_.contains(key.expression)) {
        return parsing_error("ORDER-BY columns should be included in the DISTINCT columns");
      }
    }
    // Pinot checks the order against the DISTINCT columns before it replaces aliases and ordinals.
    for (const ast::OrderItem& item : query_.order_by) {
      const QueryResult<Expression> written = resolve(item.expression);
      if (!written || !keys_.contains(*written)) {
        return needs_multi_stage("DISTINCT ordered by an alias or an ordinal",
                                 item.expression.position);
      }
    }
    return {};
  }

  QueryStatus bind_aggregation() {
    if (keys_.empty() && std::ranges::any_of(outputs_, has_aggregate, &Definition::expression)) {
      if (std::ranges::any_of(outputs_, &Expression::is_literal, &Definition::expression)) {
        return needs_multi_stage("a literal beside an aggregate, and no GROUP BY");
      }
      order_by_.clear();  // There is one row.
    }
    auto per_group =
        transformed(outputs_, [](const Definition& output) { return &output.expression; });
    if (having_) {
      per_group.push_back(&*having_);
    }
    for (const SortKey& key : order_by_) {
      per_group.push_back(&key.expression);
    }
    std::vector<Expression> calls;
    for (const Expression* expression : per_group) {
      collect_aggregates(*expression, calls);
    }
    for (const Expression& call : calls) {
      aggregates_.add_once(call);
      if (aggregates_.size() > sql_list_items_max) {
        return parsing_error(
            fmt::format("The query passes the limit of {} aggregates", sql_list_items_max));
      }
    }
    if (!keys_.empty() || !calls.empty()) {
      return check_grouped(per_group);
    }
    return having_ ? parsing_error("HAVING needs GROUP BY or an aggregate") : QueryStatus();
  }

  /// Pinot's error code for an ungrouped column depends on who finds it. The parser checks the
  /// select list, the servers fail on ORDER BY, and the broker fails on the rest.
  [[nodiscard]] ErrorCode code_for_ungrouped(std::size_t place) const {
    if (place < outputs_.size()) {
      const bool is_seen =
          !keys_.empty() || std::ranges::any_of(outputs_, has_aggregate, &Definition::expression);
      return is_seen ? ErrorCode::sql_parsing : ErrorCode::merge_response;
    }
    return having_ && place == outputs_.size() ? ErrorCode::merge_response
                                               : ErrorCode::query_execution;
  }

  /// `per_group` is the select list, then HAVING, then the order.
  [[nodiscard]] QueryStatus check_grouped(std::span<const Expression* const> per_group) const {
    for (std::size_t place = 0; place < per_group.size(); ++place) {
      if (!is_grouped(*per_group[place], keys_)) {
        return named_error(
            code_for_ungrouped(place),
            keys_.empty()
                ? "Columns and Aggregate functions can't co-exist without GROUP BY clause"
                : fmt::format("'{}' should be functionally dependent on the columns used in GROUP "
                              "BY clause.",
                              to_string(*per_group[place])));
      }
    }
    if (const auto key = std::ranges::find_if(keys_, has_aggregate); key != keys_.end()) {
      return parsing_error(fmt::format(
          "Aggregate expression '{}' is not allowed in GROUP BY clause.", to_string(*key)));
    }
    return {};
  }

  const ast::Query& query_;
  const ast::Select& body_;
  const Schema& schema_;
  Semantics on_server_;
  Resolver resolver_;
  OverrideMatcher overrides_;
  Resolver::Aliases aliases_;
  std::vector<Definition> outputs_;
  std::optional<Expression> where_;
  std::optional<Expression> having_;
  /// The distinct keys of GROUP BY or DISTINCT. If there are keys or aggregates, then `outputs_`,
  /// `having_` and `order_by_` are made of keys, aggregates and literals alone.
  ExpressionList keys_;
  ExpressionList aggregates_;      ///< The distinct calls.
  std::vector<SortKey> order_by_;  ///< No key is a literal or repeats another.
};

}  // namespace

bool reads_table(const ast::Query& query) {
  return !query.body.group_by.empty() || (query.body.from && query.body.from->call) ||
         !std::ranges::all_of(query.body.items, is_constant_node, &ast::SelectItem::expression);
}

QueryResult<LogicalPlan> bind_single_stage(const Statement& statement, const Schema& schema,
                                           Semantics on_server,
                                           const QueryResult<std::int64_t>& limit) {
  CUVEE_ASSIGN(const std::vector<ast::Override> overrides,
               keep_counts_apart(statement.query, statement.overrides, on_server));
  return Binder(statement.query, schema, on_server, overrides).bind(limit);
}

}  // namespace cuvee
