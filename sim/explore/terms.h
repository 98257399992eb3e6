#pragma once

#include <string>
#include <vector>

#include "sim/explore/pools.h"
#include "sim/explore/query_tree.h"

namespace cuvee::sim {

/// Quoted, unless it is a lower-case word that neither dialect is likely to reserve.
[[nodiscard]] std::string spell_name(const std::string& name);

/// Draws expressions over a table's columns that mean the same in both dialects.
class TermMaker {
 public:
  /// At least one of the columns must be usable: see can_query().
  TermMaker(const Pools& columns, bool null_handling, Dice& dice);

  [[nodiscard]] static bool can_query(const ColumnPool& column);

  /// A column, or arithmetic whose results compare alike everywhere: fit to group and sort by.
  Term key();
  /// The same, or arithmetic that may round or give a negative zero.
  Term output();
  Term condition(int depth = 2);
  Term aggregate();
  Term condition_on_groups();

 private:
  Term column(const ColumnPool& pool);
  Term literal(const ColumnPool& pool);
  Term number(int depth);
  Term numeric_function(int depth);
  Term text_function(const ColumnPool& pool);
  Term comparison();
  Term text_match(const ColumnPool& pool);
  Term element_match(const ColumnPool& pool);
  /// `of` is SUM, MIN, MAX or AVG.
  Term numeric_aggregate(const std::string& of, Term operand);
  std::string relation();

  std::vector<const ColumnPool*> columns_;
  std::vector<const ColumnPool*> tame_;
  std::vector<const ColumnPool*> lists_;  ///< Multi-value columns, which only conditions use.
  bool null_handling_;
  Dice& dice_;
};

}  // namespace cuvee::sim
