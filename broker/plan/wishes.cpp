#include "broker/plan/wishes.h"

#include <algorithm>
#include <utility>

#include "broker/bind/rewrite.h"

namespace cuvee {
namespace {

/// A side that is guessed to be larger is not waited for.
constexpr double key_source_rows_max = 50000;

}  // namespace

std::vector<KeyOffer> offers_below(std::vector<KeyOffer> offers, const Replacements& definitions) {
  for (KeyOffer& offer : offers) {
    if (const auto found = definitions.find(offer.column); found != definitions.end()) {
      offer.column = found->second.is_identifier() ? found->second.name : "";
    }
  }
  std::erase_if(offers, [](const KeyOffer& offer) { return offer.column.empty(); });
  return offers;
}

std::optional<Wishes::Top> top_below(std::optional<Wishes::Top> top,
                                     const Replacements& definitions) {
  for (std::size_t index = 0; top && index < top->keys.size(); ++index) {
    std::optional<Expression> key = substitute_if_small(top->keys[index].expression, definitions);
    if (!key) {
      return std::nullopt;
    }
    top->keys[index].expression = *std::move(key);
  }
  return top;
}

void need_own(Relation& relation, Wishes& wishes) {
  for_each_expression(relation, [&](Expression& own) { add_columns(own, wishes.needed); });
}

std::optional<std::size_t> key_source_of(const Relation& join) {
  const JoinRule& rule = join.join;
  const double left = estimate_rows(join.inputs[0]);
  const double right = estimate_rows(join.inputs[1]);
  if (rule.kind == JoinKind::full || !rule.doubts.empty() ||
      std::min(left, right) > key_source_rows_max) {
    return std::nullopt;
  }
  if (left < right && 2 * left <= right) {
    return 0;
  }
  const bool drops_left_rows = rule.kind == JoinKind::inner || rule.kind == JoinKind::semi;
  return drops_left_rows && join.anchor == 0 && right < left && 2 * right <= left ? std::optional(1)
                                                                                  : std::nullopt;
}

std::vector<KeyOffer> offer_keys(const JoinRule& rule, const Planned& source,
                                 const ColumnTypes& target) {
  std::vector<KeyOffer> offers;
  for (const Expression& condition : rule.conditions) {
    const bool matches_null = condition.is_call(Op::is_not_distinct_from);
    for (std::size_t side = 0; side < 2 && (matches_null || condition.is_call(Op::equals));
         ++side) {
      const Expression& column = condition.operands[side];
      const QueryResult<Evaluator> key = Evaluator::compile(
          condition.operands[1 - side], source.step->layout(), relational_semantics);
      if (key && column.is_identifier() && target.contains(column.name)) {
        offers.push_back({column.name, {source.step, *key, matches_null}, source.round + 1});
      }
    }
  }
  return offers;
}

std::array<Wishes, 2> divide_wishes(Relation& join, const Wishes& wishes) {
  const JoinRule& rule = join.join;
  Wishes both{wishes.needed};
  need_own(join, both);
  std::array<Wishes, 2> sides{both, both};
  const ColumnTypes left = columns_of(join.inputs[0]);
  for (const KeyOffer& offer : wishes.offers) {
    const bool is_left = left.contains(offer.column);
    if (is_left ? rule.kind != JoinKind::full : rule.kind == JoinKind::inner && !rule.as_of) {
      sides[is_left ? 0 : 1].offers.push_back(offer);
    }
  }
  const bool keeps_left_rows =
      rule.kind == JoinKind::left || rule.kind == JoinKind::mark || rule.kind == JoinKind::single;
  if (keeps_left_rows && wishes.top &&
      std::ranges::all_of(wishes.top->keys,
                          [&](const SortKey& key) { return reads_only(key.expression, left); })) {
    sides[0].top = wishes.top;
  }
  return sides;
}

}  // namespace cuvee
