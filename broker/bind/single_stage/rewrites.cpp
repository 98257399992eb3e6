#include "broker/bind/single_stage/rewrites.h"

#include <absl/functional/function_ref.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>

#include "broker/bind/resolver.h"
#include "broker/compute/aggregates/aggregate.h"
#include "broker/compute/aggregates/aggregate_library.h"
#include "broker/compute/aggregates/hyper_log_log.h"
#include "broker/sql/errors.h"

namespace cuvee {
namespace {

using NodeVisitor = absl::FunctionRef<void(ast::Node&)>;

/// Visits the expressions that are computed once for each group, and so may hold aggregates.
void visit_group_clauses(ast::Query& query, NodeVisitor visit) {
  for (ast::SelectItem& item : query.body.items) {
    visit(item.expression);
  }
  for (std::optional<ast::Node>* clause : {&query.body.having, &query.body.qualify}) {
    if (*clause) {
      visit(**clause);
    }
  }
  for (ast::OrderItem& item : query.order_by) {
    visit(item.expression);
  }
}

void visit_clauses(ast::Query& query, NodeVisitor visit) {
  visit_group_clauses(query, visit);
  if (query.body.where) {
    visit(*query.body.where);
  }
  std::ranges::for_each(query.body.group_by, visit);
}

/// Visits operands before their call. It does not enter subqueries.
void visit_tree(ast::Node& node, NodeVisitor visit) {
  for (ast::Node& operand : node.operands) {
    visit_tree(operand, visit);
  }
  visit(node);
}

ast::Node integer_node(int number, ast::Position position) {
  return {.position = position, .name = std::to_string(number), .value = Value::int32(number)};
}

/// The name that servers know the call by, such as distinctcount for COUNT(DISTINCT x). It is
/// empty for a node that calls no function.
std::string called_name(const ast::Node& node) {
  return node.kind != ast::Node::Kind::call
             ? ""
             : (node.distinct ? "distinct" : "") + callee_of(node).name;
}

void rename_call(ast::Node& call, std::string name) {
  call.name = std::move(name);
  call.distinct = false;
}

/// The column that is the call's only operand, or null.
const Field* sole_column(const ast::Node& call, const Schema& schema) {
  return call.operands.size() == 1 && call.operands[0].kind == ast::Node::Kind::column
             ? schema.find_ignoring_case(call.operands[0].name)
             : nullptr;
}

void keep_column_type(ast::Node& call, const Schema& schema) {
  const Field* column = sole_column(call, schema);
  if (column == nullptr) {
    return;
  }
  const std::string name = called_name(call);
  const bool is_extreme = name == "min" || name == "max";
  if ((is_extreme || name == "sum") &&
      (column->type == Type::int64 || column->type == Type::timestamp)) {
    rename_call(call, name + "long");
  } else if (is_extreme && (column->type == Type::string || column->type == Type::json)) {
    rename_call(call, name + "string");
  } else if (name == "sum" && (column->type == Type::int32 || column->type == Type::boolean)) {
    rename_call(call, "sumint");
  }
}

QueryStatus rewrite_aggregate(ast::Node& call, const Schema& schema,
                              const AggregateRewrites& rewrites) {
  const AggregateSpelling spelling = read_aggregate_name(called_name(call));
  const std::string_view name = spelling.function == nullptr ? "" : spelling.function->name;
  if (name == "distinctCount") {
    const Field* column = sole_column(call, schema);
    if (!spelling.has_mv_suffix && column != nullptr &&
        std::ranges::count(rewrites.segment_partitioned_columns, column->name) > 0) {
      rename_call(call, "segmentpartitioneddistinctcount");
    } else if (!spelling.has_mv_suffix && rewrites.counts_distinct_by_bitmap) {
      rename_call(call, "distinctcountbitmap");
    } else if (rewrites.approximates) {
      rename_call(call, "distinctcountsmarthll");
    }
  } else if (name == "percentile" && rewrites.approximates) {
    rename_call(call, "percentilesmarttdigest");
    if (spelling.percent) {
      call.operands.push_back(integer_node(*spelling.percent, call.position));
    }
  } else if ((name == "distinctCountHLL" || name == "distinctCountRawHLL") && rewrites.hll_log2m &&
             call.operands.size() == 1) {
    if (*rewrites.hll_log2m > HyperLogLog::log2m_max) {
      return not_supported(fmt::format("A default.hyperloglog.log2m of {}, which is above {},",
                                       *rewrites.hll_log2m, HyperLogLog::log2m_max),
                           call.position);
    }
    call.operands.push_back(integer_node(*rewrites.hll_log2m, call.position));
  }
  return {};
}

/// Adds the FILTER condition of each aggregate in the expression. It gives false if one has none.
bool collect_filters(const ast::Node& node, std::vector<ast::Node>& filters) {
  const auto in_operands = [&filters](const ast::Node& call) {
    return std::ranges::all_of(
        call.operands, [&](const ast::Node& operand) { return collect_filters(operand, filters); });
  };
  const bool is_filtered = node.op == Op::filter && node.operands.size() == 2;
  if (node.window) {
    const auto in_key = [&](const ast::Node& key) { return collect_filters(key, filters); };
    return in_operands(is_filtered ? node.operands[0] : node) &&
           std::ranges::all_of(node.window->partition_by, in_key) &&
           std::ranges::all_of(node.window->order_by, in_key, &ast::OrderItem::expression);
  }
  if (is_filtered) {
    filters.push_back(node.operands[1]);
    return true;
  }
  const bool is_call = node.kind == ast::Node::Kind::call;
  return !(is_call && is_aggregate_name(node.name)) && in_operands(node);
}

ast::Node connect(Op connective, std::vector<ast::Node> conditions) {
  if (conditions.size() == 1) {
    return std::move(conditions[0]);
  }
  return {.kind = ast::Node::Kind::call,
          .position = conditions[0].position,
          .operands = std::move(conditions),
          .op = connective};
}

/// Nested queries are shared and constant, so each is replaced by a changed copy.
void skip_empty_groups_in(std::shared_ptr<const ast::Query>& nested) {
  if (nested) {
    ast::Query copy = *nested;
    skip_empty_groups(copy);
    nested = std::make_shared<const ast::Query>(std::move(copy));
  }
}

void skip_empty_groups_in(ast::Node& expression) {
  visit_tree(expression, [](ast::Node& node) { skip_empty_groups_in(node.query); });
}

void skip_empty_groups_in(ast::Source& source) {
  skip_empty_groups_in(source.query);
  if (source.join) {
    ast::Join join = *source.join;
    skip_empty_groups_in(join.left);
    skip_empty_groups_in(join.right);
    if (join.on) {
      skip_empty_groups_in(*join.on);
    }
    source.join = std::make_shared<const ast::Join>(std::move(join));
  }
}

}  // namespace

QueryStatus rewrite_aggregates(ast::Query& query, const Schema& schema,
                               const AggregateRewrites& rewrites) {
  for (ast::SelectItem& item : query.body.items) {
    // Pinot looks only at the top of an item, where an alias hides the aggregate from it.
    if (rewrites.keeps_column_types && !item.alias) {
      keep_column_type(item.expression, schema);
    }
  }
  if (!rewrites.hll_log2m && rewrites.segment_partitioned_columns.empty() &&
      !rewrites.counts_distinct_by_bitmap && !rewrites.approximates) {
    return {};
  }
  QueryStatus status;
  visit_group_clauses(query, [&](ast::Node& clause) {
    visit_tree(clause, [&](ast::Node& node) {
      status = status ? rewrite_aggregate(node, schema, rewrites) : status;
    });
  });
  return status;
}

void unescape_quotes_again(ast::Query& query) {
  visit_clauses(query, [](ast::Node& clause) {
    visit_tree(clause, [](ast::Node& node) {
      if (node.kind == ast::Node::Kind::literal && node.value.type() == Type::string &&
          !node.value.is_null()) {
        node.value = Value::string(absl::StrReplaceAll(node.value.as_text(), {{"''", "'"}}));
      }
    });
  });
}

void skip_empty_groups(ast::Query& query) {
  for (ast::NamedQuery& named : query.with) {
    skip_empty_groups_in(named.query);
  }
  std::ranges::for_each(query.operands, skip_empty_groups);
  if (query.body.from) {
    skip_empty_groups_in(*query.body.from);
  }
  visit_clauses(query, [](ast::Node& clause) { skip_empty_groups_in(clause); });

  std::vector<ast::Node> filters;
  bool are_all_filtered = true;
  visit_group_clauses(
      query, [&](ast::Node& clause) { are_all_filtered &= collect_filters(clause, filters); });
  if (query.body.group_by.empty() || filters.empty() || !are_all_filtered) {
    return;
  }
  std::vector<ast::Node> conditions{connect(Op::logical_or, std::move(filters))};
  if (query.body.where) {
    conditions.push_back(*std::move(query.body.where));
  }
  query.body.where = connect(Op::logical_and, std::move(conditions));
}

}  // namespace cuvee
