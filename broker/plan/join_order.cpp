#include <algorithm>
#include <tuple>

#include "broker/bind/cardinality.h"
#include "broker/plan/planner.h"

namespace cuvee {
namespace {

struct JoinInput {
  Relation relation;
  Cardinality size;
  ColumnTypes columns;
};

/// A condition across inputs, with the columns that are not yet joined.
struct JoinLink {
  Expression condition;
  ColumnNames missing;

  [[nodiscard]] bool is_completed_by(const JoinInput& input) const {
    return std::ranges::all_of(
        missing, [&](const std::string& name) { return input.columns.contains(name); });
  }
};

}  // namespace

Relation order_joins(std::vector<Relation> inputs, std::vector<Expression> conditions) {
  std::vector<JoinInput> waiting;
  for (Relation& input : inputs) {
    JoinInput measured{{}, cardinality_of(input), columns_of(input)};
    measured.relation = std::move(input);
    waiting.push_back(std::move(measured));
  }
  std::vector<JoinLink> links;
  for (Expression& condition : conditions) {
    links.push_back({std::move(condition), {}});
    add_columns(links.back().condition, links.back().missing);
  }
  const auto take = [&](std::vector<JoinInput>::iterator chosen) {
    JoinInput input = std::move(*chosen);
    waiting.erase(chosen);
    for (JoinLink& link : links) {
      std::erase_if(link.missing,
                    [&](const std::string& name) { return input.columns.contains(name); });
    }
    return input;
  };

  JoinInput result = take(std::ranges::max_element(
      waiting, {}, [](const JoinInput& input) { return input.size.rows; }));
  while (!waiting.empty()) {
    // A join by an equality is best, and a join without any condition is worst.
    const auto cost = [&](const JoinInput& input) {
      int looseness = 2;
      for (const JoinLink& link : links) {
        if (link.is_completed_by(input)) {
          looseness = std::min(looseness, link.condition.is_call(Op::equals) ? 0 : 1);
        }
      }
      return std::tuple(looseness,
                        cardinality_of_join(result.size, input.size, looseness == 0).rows);
    };
    JoinInput next = take(std::ranges::min_element(waiting, {}, cost));
    rel::Join rule;
    std::erase_if(links, [&](const JoinLink& link) {
      if (link.missing.empty()) {
        rule.conditions.push_back(link.condition);
      }
      return link.missing.empty();
    });
    const Cardinality size = cardinality_of_join(result.size, next.size, !rule.conditions.empty());
    if (next.size.rows > result.size.rows) {
      std::swap(result.relation, next.relation);
    }
    result.relation = joined(std::move(result.relation), std::move(next.relation), std::move(rule));
    result.size = size;
  }
  CUVEE_ASSERT(links.empty(), "the binder lets a condition read only the columns that are joined");
  return std::move(result.relation);
}

}  // namespace cuvee
