#include "broker/bind/multi_stage/named_zone.h"

#include <algorithm>

#include "broker/bind/time_text.h"

namespace cuvee {
namespace {

void list_steps(Relation& relation, std::vector<Relation*>& steps) {
  steps.push_back(&relation);
  for (Relation& input : relation.inputs) {
    list_steps(input, steps);
  }
}

}  // namespace

QueryStatus name_zone_in(Relation& query, DefaultZone zone) {
  std::vector<Relation*> steps;
  list_steps(query, steps);
  // Names are unique in the whole query, so one layout serves every step.
  Layout layout;
  const auto add = [&](const Definition& column) {
    layout.add(Expression::identifier(column.name), column.type);
  };
  for (const Relation* step : steps) {
    std::ranges::for_each(step->columns, add);
    std::ranges::for_each(step->keys, add);
    std::ranges::for_each(step->window.calls, add, &WindowCall::column);
    if (!step->join.mark.empty()) {
      add({step->join.mark, {}, Type::boolean});
    }
  }
  Semantics semantics = relational_semantics;
  semantics.zone = zone;
  QueryStatus status;
  for (Relation* step : steps) {
    for_each_expression(*step, [&](Expression& expression) {
      status = status ? make_zone_independent(expression, layout, semantics) : status;
    });
  }
  return status;
}

}  // namespace cuvee
