#pragma once

#include <string>

#include "sim/explore/queries/query_book.h"
#include "sim/explore/scenarios/shadow_state.h"

namespace cuvee::sim {

/// Whether any config sets a key that ends so, in lower case.
[[nodiscard]] bool overrides(const Scenario& scenario, std::string_view ending);

/// Draws a query at that broker, with its model, on one of the tables that it knows. The table and
/// the options are spelt in any of the ways that Pinot takes.
[[nodiscard]] QueryStep draw_query_step(const std::string& broker, const ShadowState& shadow,
                                        QueryBook& book, Dice& dice);

/// Draws a multi-stage query at that broker, on one table or two. It falls back on
/// draw_query_step() where the tables are too large for a model to join, or have no column that it
/// can use.
[[nodiscard]] QueryStep draw_multi_stage_step(const std::string& broker, const ShadowState& shadow,
                                              QueryBook& book, Dice& dice);

}  // namespace cuvee::sim
