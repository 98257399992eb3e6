#include "broker/leaf/rewrites.h"

#include <fmt/core.h>

#include "broker/bind/single_stage/overrides.h"
#include "broker/compute/aggregates/aggregate.h"

namespace cuvee {
namespace {

/// Whether servers send the same kind of values for both expressions.
bool is_interchangeable(const Expression& first, const Expression& second, const Layout& columns,
                        Semantics semantics) {
  if (is_aggregate(first) || is_aggregate(second)) {
    return first.spelling() == second.spelling() &&
           std::ranges::equal(
               first.operands, second.operands,
               [&](const Expression& left, const Expression& right) {
                 return left == right ||
                        (!left.is_literal() && is_interchangeable(left, right, columns, semantics));
               });
  }
  const QueryResult<Evaluator> left = Evaluator::compile(first, columns, semantics);
  const QueryResult<Evaluator> right = Evaluator::compile(second, columns, semantics);
  return left && right && left->type() == right->type();
}

}  // namespace

QueryResult<Leaf> override_for_member(Leaf leaf, const Member& member,
                                      std::span<const ast::Override> overrides) {
  const Semantics semantics{.null_handling = leaf.null_handling, .zone = leaf.zone};
  const OverrideMatcher matcher(overrides, *member.schema, semantics);
  Resolver resolver(leaf.table, *member.schema, semantics);
  bool is_sent_back = false;
  const auto replace = [&](const ast::Override& entry,
                           const Expression& found) -> QueryResult<Expression> {
    CUVEE_ASSIGN(Expression replacement, resolve_replacement(entry, resolver));
    const Layout& used = resolver.columns();
    for (std::size_t index = 0; index < used.columns.size(); ++index) {
      if (!leaf.source.find(used.columns[index])) {
        leaf.source.add(used.columns[index], used.types[index]);
      }
    }
    if (is_sent_back && !is_interchangeable(found, replacement, leaf.source, semantics)) {
      return named_error(
          ErrorCode::query_validation,
          fmt::format("The expressionOverrideMap of table '{}' in cluster '{}' gives {} another "
                      "type or aggregate than the other tables of this query do",
                      member.table, member.cluster, entry.key));
    }
    return replacement;
  };
  if (leaf.filter) {
    CUVEE_ASSIGN(leaf.filter, matcher.apply(*std::move(leaf.filter), replace));
  }
  is_sent_back = true;
  Layout output;
  for (std::size_t index = 0; index < leaf.output.columns.size(); ++index) {
    CUVEE_ASSIGN(Expression column, matcher.apply(leaf.output.columns[index], replace));
    output.add(std::move(column), leaf.output.types[index]);
  }
  leaf.output = std::move(output);
  for (SortKey& key : leaf.order_by) {
    CUVEE_ASSIGN(key.expression, matcher.apply(std::move(key.expression), replace));
  }
  return leaf;
}

}  // namespace cuvee
