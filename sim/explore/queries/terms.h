#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/explore/pools.h"
#include "sim/explore/queries/query_tree.h"

namespace cuvee::sim {

/// Quotes the name, unless it is a lower-case word that neither dialect is likely to reserve.
[[nodiscard]] std::string spell_name(const std::string& name);

/// Spells the text as an SQL literal in a step of a scenario.
[[nodiscard]] std::string spell_text(const std::string& text);

struct SqlMode {
  bool null_handling = false;
  bool multi_stage = false;
  /// Whether the tables have null handling by column. Without both kinds, a multi-stage
  /// `column IS NULL` does not say whether the column reads as null.
  bool column_based_nulls = false;
  /// Whether each selected term must have one exact value, by which the rows can be sorted.
  bool is_exact = false;

  /// Outer joins and empty aggregates make nulls, whatever the tables hold.
  [[nodiscard]] bool has_nulls() const { return null_handling || multi_stage; }
};

/// An expression, with the values that it takes.
struct TypedTerm {
  Term term;
  ColumnPool pool;
};

/// Draws expressions over a table's columns that mean the same in both dialects.
class TermMaker {
 public:
  /// At least one of the columns must be usable: see can_query().
  TermMaker(const Pools& columns, SqlMode mode, Dice& dice);

  [[nodiscard]] static bool can_query(const ColumnPool& column);

  /// Draws a term to group or sort by: a column, or arithmetic whose results compare alike
  /// everywhere.
  Term key();
  /// Draws a term for the select list: a key(), or arithmetic that may round or give a negative
  /// zero.
  Term output();
  Term condition(int depth = 2);
  /// Draws an aggregate that has one exact value, so that it may be compared and sorted by.
  Term aggregate();
  /// Draws an aggregate for the select list alone, since its value may depend on the order of the
  /// rows.
  Term output_aggregate();
  Term condition_on_groups();

  [[nodiscard]] static Term column(const ColumnPool& pool);
  Term literal(const ColumnPool& pool);

  // The functions below are for the multi-stage dialect, in which integers stay integers and terms
  // are typed.
  TypedTerm typed_column();
  TypedTerm typed_key();
  /// Draws an aggregate. Given `over`, it draws a window function and puts `over` after the call.
  TypedTerm typed_aggregate(const std::optional<Term>& over = {});
  /// Draws one of the columns that is compatible with `pool`, or else a literal.
  TypedTerm partner_of(const ColumnPool& pool);
  /// Compares one of the columns with one of `others`, most often for equality.
  Term link(const Pools& others);

 private:
  using Sort = Term::Sort;

  /// The single-stage dialect computes `sql` in doubles. This casts so that the multi-stage dialect
  /// and SQLite do too.
  [[nodiscard]] Term in_doubles(Sort sort, const std::string& sql, const std::string& model,
                                std::vector<Term> operands) const;
  [[nodiscard]] Term arithmetic(Sort sort, const std::string& operation,
                                std::vector<Term> operands) const;
  Term integer(int depth);
  TypedTerm choice();
  Term number(int depth);
  Term numeric_function(int depth);
  Term text_function(const ColumnPool& pool);
  Term comparison();
  Term text_match(const ColumnPool& pool);
  Term element_match(const ColumnPool& pool);
  /// `of` is SUM, MIN, MAX or AVG.
  Term numeric_aggregate(const std::string& of, Term operand);
  /// Draws a number whose sum is exact. There must be a column of such numbers.
  Term summand(int depth);
  std::string relation();

  std::vector<const ColumnPool*> columns_;
  std::vector<const ColumnPool*> small_;
  std::vector<const ColumnPool*> summable_;  ///< The columns among `small_` that add up exactly.
  std::vector<const ColumnPool*> whole_;     ///< The integer columns among `small_`.
  std::vector<const ColumnPool*> lists_;     ///< Multi-value columns, which only conditions use.
  SqlMode mode_;
  Dice& dice_;
};

}  // namespace cuvee::sim
