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

/// Spells a scalar that is not null.
[[nodiscard]] Term literal_of(const Value& value);

class CallMaker;

struct SqlMode {
  bool null_handling = false;
  bool multi_stage = false;
  /// Whether the tables have null handling by column. Without both kinds, a multi-stage
  /// `column IS NULL` does not say whether the column reads as null.
  bool column_based_nulls = false;
  /// Whether each selected term must have one exact value, by which the rows can be sorted.
  bool is_exact = false;
  /// Whether the model's tables have `$nulls`, and the query has no null handling.
  bool finds_stored_nulls = false;
  /// Whether to favour the functions that servers of older releases lack or compute otherwise.
  bool has_older_servers = false;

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

  /// Whether both dialects compare, group and sort the column's values alike.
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
  /// Draws a function of the keys and the size of a group, for the select list alone.
  Term output_of_groups(const std::vector<Term>& keys);
  /// Draws a HAVING, which may test the `keys` as well as aggregates.
  Term condition_on_groups(const std::vector<Term>& keys = {});

  // These two give nothing if there is no multi-value column.
  /// Draws a key by which a row counts once for each element of a list.
  std::optional<TypedTerm> element_key();
  std::optional<Term> element_match();

  [[nodiscard]] static Term column(const ColumnPool& pool);
  Term literal(const ColumnPool& pool);

  // The functions below are for the multi-stage dialect, in which integers stay integers and terms
  // are typed.
  TypedTerm typed_column();
  TypedTerm typed_key();
  /// Draws an aggregate. Given `over`, it draws a window function and puts `over` after the call.
  TypedTerm typed_aggregate(const std::optional<Term>& over = {});
  /// Draws any of the library's aggregates, and gives it if its value is exact.
  std::optional<TypedTerm> library_aggregate(const std::optional<Term>& over = {});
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
  /// Some comparisons suit only a filter, and not a value such as the condition of a CASE.
  Term comparison(bool is_filter);
  /// Draws a test that finds a table's null under the default that it reads as.
  Term stored_null_test(const ColumnPool& pool);
  Term text_match(const ColumnPool& pool, bool is_filter);
  /// Draws a comparison that only the multi-stage dialect has.
  Term multi_stage_comparison();
  /// Compares the value with a literal from its pool.
  Term test_of(TypedTerm value);
  TypedTerm decimal_arithmetic();
  Term decimal_comparison();
  /// Draws a CAST, a CASE or the like over an aggregate, which the single-stage dialect gives no
  /// type.
  Term untyped_output();
  /// Draws a sum or an average whose last digits may depend on the order of the rows.
  Term rounded_total();

  // A draw from the library gives nothing if the function that came up does not suit the place.
  CallMaker calls();
  std::optional<TypedTerm> library_key();
  std::optional<Term> library_output();
  std::optional<Term> library_condition();

  /// `of` is SUM, MIN, MAX or AVG.
  Term numeric_aggregate(const std::string& of, Term operand, bool may_be_distinct = true);
  /// Draws a number whose sum is exact. There must be a column of such numbers.
  Term summand(int depth);
  std::string relation();

  std::vector<const ColumnPool*> columns_;
  std::vector<const ColumnPool*> small_;
  std::vector<const ColumnPool*> summable_;  ///< The columns among `small_` that add up exactly.
  std::vector<const ColumnPool*> whole_;     ///< The integer columns among `small_`.
  std::vector<const ColumnPool*> decimals_;
  std::vector<const ColumnPool*> lists_;     ///< Multi-value columns.
  std::vector<const ColumnPool*> operands_;  ///< The columns that functions may take.
  bool can_join_elements_ = true;            ///< No column has the name of one of json_each()'s.
  SqlMode mode_;
  Dice& dice_;
};

}  // namespace cuvee::sim
