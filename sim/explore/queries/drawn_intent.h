#pragma once

#include <optional>
#include <set>
#include <string>

#include "sim/check/record/intent.h"
#include "sim/format/step.h"

// The checker reads what a query asks for from its text, so that a saved failure needs nothing but
// its SQL to fail again, even after someone has edited it. The generator knows what it meant, and
// holds that reading to it for every query that it draws.
namespace cuvee::sim {

/// What the generator meant by a query, before it chose among the ways to spell it.
struct DrawnIntent {
  check::Intent::Shape shape = check::Intent::Shape::one_table;
  std::string database;
  std::set<std::string> tables;  ///< As the model spells them.
  Settings options;
  /// Whether a single-stage query has a WHERE, a HAVING or a limit of zero.
  bool may_need_no_server = false;
  bool has_sharding_key = false;
};

/// Says how the checker's reading of the step differs from what was meant, if it does. Of `broker`,
/// only the lists of shards and the macros matter.
[[nodiscard]] std::optional<std::string> find_misreading(const QueryStep& step,
                                                         const DrawnIntent& meant,
                                                         const BrokerFacts& broker);

}  // namespace cuvee::sim
