#pragma once

#include <string>

#include "sim/explore/query_book.h"
#include "sim/explore/stage.h"

namespace cuvee::sim {

/// A query at that broker, with its model, on one of the tables that it knows. The table and the
/// options are spelt in any of the ways that Pinot takes.
[[nodiscard]] QueryStep draw_query_step(const std::string& broker, const Stage& stage,
                                        QueryBook& book, Dice& dice);

}  // namespace cuvee::sim
