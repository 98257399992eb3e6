#include "broker/bind/single_stage/binder.h"

#include <algorithm>

#include <fmt/format.h>

#include "broker/bind/resolver.h"
#include "broker/bind/single_stage/column_names.h"
#include "broker/bind/single_stage/overrides.h"
#include "broker/compute/aggregates/aggregate.h"
#include "broker/sql/errors.h"
#include "broker/sql/parser.h"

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

/// Whether it has one value in each group.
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

class Binder {
 public:
  Binder(const ast::Query& query, const Schema& schema, Semantics semantics,
         std::span<const ast::Override> overrides)
      : query_(query),
        body_(query.body),
        resolver_(body_.from ? body_.from->table : "", schema, semantics,
                  body_.from && body_.from->call),
        overrides_(overrides, schema, semantics) {}

  QueryResult<BoundQuery> bind() && {
    if (body_.from && body_.from->alias) {
      return needs_multi_stage("an alias for a table", body_.from->position);
    }
    const bool has_table = reads_table(query_);
    CUVEE_TRY(bind_select_list(has_table));
    if (has_table) {
      CUVEE_TRY(bind_clauses());
      CUVEE_TRY(body_.distinct ? bind_distinct() : bind_aggregation());
    }
    bound_.source = resolver_.columns();
    return std::move(bound_);
  }

 private:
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
        bound_.names.push_back(alias ? *alias : default_column_name(expression, has_table));
        bound_.select.push_back(std::move(expression));
      }
      if (bound_.select.size() > result_columns_max) {
        return syntax_error(
            fmt::format("The result passes the limit of {} columns", result_columns_max),
            node.position);
      }
    }
    if (bound_.select.empty()) {
      return named_error(ErrorCode::query_validation, "The table has no column to select");
    }
    return {};
  }

  QueryResult<std::vector<Expression>> resolve_selected(const ast::Node& node) {
    if (!is_single_stage_star(node)) {
      CUVEE_ASSIGN(Expression expression, resolve(node));
      return std::vector{std::move(expression)};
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
      CUVEE_ASSIGN(bound_.where, resolve(*body_.where));
    }
    for (const ast::Node& node : body_.group_by) {
      CUVEE_ASSIGN(const Expression key, resolve_key(node));
      bound_.keys.add_once(key);
    }
    if (body_.having) {
      CUVEE_ASSIGN(bound_.having, resolve(*body_.having, aliases_));
    }
    for (const ast::OrderItem& item : query_.order_by) {
      CUVEE_ASSIGN(Expression key, resolve_key(item.expression));
      bound_.order_by.push_back(
          {std::move(key), item.descending, item.nulls_last.value_or(!item.descending)});
    }
    bound_.order_by = without_redundant_keys(std::move(bound_.order_by));
    return {};
  }

  /// An item of GROUP BY or ORDER BY, in which an integer is an ordinal.
  QueryResult<Expression> resolve_key(const ast::Node& node) {
    const Type type = node.value.type();
    if (type != Type::int32 && type != Type::int64) {
      return resolve(node, aliases_);
    }
    const std::int64_t ordinal = node.value.as_integer();
    if (ordinal < 1 || ordinal > std::ssize(bound_.select)) {
      return parsing_error(
          fmt::format("Expected Ordinal value to be between 1 and {}.", bound_.select.size()));
    }
    return resolver_.repeat(bound_.select[ordinal - 1], node.position);
  }

  QueryStatus bind_distinct() {
    if (!body_.group_by.empty() || body_.having ||
        std::ranges::any_of(bound_.select, has_aggregate)) {
      return needs_multi_stage("DISTINCT beside GROUP BY, HAVING or an aggregate");
    }
    for (const Expression& expression : bound_.select) {
      bound_.keys.add_once(expression);
    }
    if (query_.limit == 0) {
      return needs_multi_stage("DISTINCT with LIMIT 0");
    }
    for (const SortKey& key : bound_.order_by) {
      if (!bound_.keys.contains(key.expression)) {
        return parsing_error("ORDER-BY columns should be included in the DISTINCT columns");
      }
    }
    // Pinot checks the order against the DISTINCT columns before it replaces aliases and ordinals.
    for (const ast::OrderItem& item : query_.order_by) {
      const QueryResult<Expression> written = resolve(item.expression);
      if (!written || !bound_.keys.contains(*written)) {
        return needs_multi_stage("DISTINCT ordered by an alias or an ordinal",
                                 item.expression.position);
      }
    }
    return {};
  }

  QueryStatus bind_aggregation() {
    if (bound_.keys.empty() && std::ranges::any_of(bound_.select, has_aggregate)) {
      if (std::ranges::any_of(bound_.select, &Expression::is_literal)) {
        return needs_multi_stage("a literal beside an aggregate, and no GROUP BY");
      }
      bound_.order_by.clear();  // There is one row.
    }
    std::vector<Expression> per_group = bound_.select;
    if (bound_.having) {
      per_group.push_back(*bound_.having);
    }
    for (const SortKey& key : bound_.order_by) {
      per_group.push_back(key.expression);
    }
    std::vector<Expression> calls;
    for (const Expression& expression : per_group) {
      collect_aggregates(expression, calls);
    }
    for (const Expression& call : calls) {
      bound_.aggregates.add_once(call);
      if (bound_.aggregates.size() > sql_list_items_max) {
        return parsing_error(
            fmt::format("The query passes the limit of {} aggregates", sql_list_items_max));
      }
    }
    if (!bound_.keys.empty() || !calls.empty()) {
      return check_grouped(per_group);
    }
    return bound_.having ? parsing_error("HAVING needs GROUP BY or an aggregate") : QueryStatus();
  }

  /// Pinot's error code for an ungrouped column depends on who finds it. The parser checks the
  /// select list, the servers fail on ORDER BY, and the broker fails on the rest.
  [[nodiscard]] ErrorCode code_for_ungrouped(std::size_t place) const {
    if (place < bound_.select.size()) {
      const bool is_seen =
          !bound_.keys.empty() || std::ranges::any_of(bound_.select, has_aggregate);
      return is_seen ? ErrorCode::sql_parsing : ErrorCode::merge_response;
    }
    return bound_.having && place == bound_.select.size() ? ErrorCode::merge_response
                                                          : ErrorCode::query_execution;
  }

  /// `per_group` is the select list, then HAVING, then the order.
  [[nodiscard]] QueryStatus check_grouped(std::span<const Expression> per_group) const {
    for (std::size_t place = 0; place < per_group.size(); ++place) {
      if (!is_grouped(per_group[place], bound_.keys)) {
        return named_error(
            code_for_ungrouped(place),
            bound_.keys.empty()
                ? "Columns and Aggregate functions can't co-exist without GROUP BY clause"
                : fmt::format("'{}' should be functionally dependent on the columns used in GROUP "
                              "BY clause.",
                              to_string(per_group[place])));
      }
    }
    if (const auto key = std::ranges::find_if(bound_.keys, has_aggregate);
        key != bound_.keys.end()) {
      return parsing_error(fmt::format(
          "Aggregate expression '{}' is not allowed in GROUP BY clause.", to_string(*key)));
    }
    return {};
  }

  const ast::Query& query_;
  const ast::Select& body_;
  Resolver resolver_;
  OverrideMatcher overrides_;
  Resolver::Aliases aliases_;
  BoundQuery bound_;
};

}  // namespace

bool reads_table(const ast::Query& query) {
  return !query.body.group_by.empty() || (query.body.from && query.body.from->call) ||
         !std::ranges::all_of(query.body.items, is_constant_node, &ast::SelectItem::expression);
}

QueryResult<BoundQuery> bind_query(const ast::Query& query, const Schema& schema,
                                   Semantics semantics, std::span<const ast::Override> overrides) {
  CUVEE_ASSIGN(const std::vector<ast::Override> kept,
               keep_counts_apart(query, overrides, semantics));
  return Binder(query, schema, semantics, kept).bind();
}

std::vector<SortKey> without_redundant_keys(std::vector<SortKey> keys) {
  ExpressionList seen;
  std::vector<SortKey> deciding;
  for (SortKey& key : keys) {
    if (!key.expression.is_literal() && seen.add_once(key.expression) == deciding.size()) {
      deciding.push_back(std::move(key));
    }
  }
  return deciding;
}

}  // namespace cuvee
