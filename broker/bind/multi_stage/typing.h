#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "broker/bind/relation.h"

// The multi-stage dialect's types, laid over the one function library by casts.

namespace cuvee {

/// A bound expression of the multi-stage dialect, with its SQL type.
struct Term {
  Expression expression;
  Type type = Type::unknown;
  /// A table's column that the planner takes to be NOT NULL, as Pinot's does.
  bool is_never_null = false;
  /// The query's zone, in which a call of literals is computed as it is bound.
  DefaultZone zone = {};
  /// Whether the term is a DOUBLE that stands for a DECIMAL: see exact_form().
  bool is_decimal = false;
  /// The exact DECIMAL as a BIG_DECIMAL, unless it is the shortest spelling of the DOUBLE.
  std::optional<Expression> unrounded = {};

  [[nodiscard]] static Term of(Value value);
  [[nodiscard]] static Term of(const Definition& column);
};

/// The size of the larger of a term's two expressions.
[[nodiscard]] std::size_t count_terms(const Term& term);

/// The type that holds values of both types, as for the branches of a CASE or a UNION.
[[nodiscard]] std::optional<Type> common_type(Type first, Type second);
[[nodiscard]] QueryResult<Term> cast_term(Term term, Type type);
/// Casts all the terms to their common type. `construct` is for the error.
[[nodiscard]] QueryStatus unify(std::span<Term* const> terms, std::string_view construct);

/// A call of the library as it is, or its value if all of its operands are literals.
[[nodiscard]] QueryResult<Term> library_call(Callee callee, std::vector<Term> operands);
/// A call of a function of one row or of an operator, with the dialect's coercions written out.
[[nodiscard]] QueryResult<Term> scalar_call(Callee callee, std::vector<Term> operands);

/// Takes a call of an aggregate or a window function, and gives the column that holds its result.
using CallPlacer = std::function<QueryResult<Term>(Term call)>;

/// Binds a call of an aggregate. `operands` is empty for COUNT(*).
[[nodiscard]] QueryResult<Term> aggregate_call(std::string name, bool distinct,
                                               std::vector<Term> operands, const CallPlacer& place);
/// Binds an aggregate over the groups of one table, which Pinot leaves to its servers. Servers add
/// up the quotients of integers with their fractions, and only the sum is cut.
[[nodiscard]] QueryResult<Term> table_aggregate_call(std::string name, bool distinct,
                                                     std::vector<Term> operands,
                                                     const CallPlacer& place);

/// Whether the name is that of a window function that is no aggregate, such as "rank" or "lag".
[[nodiscard]] bool is_window_function(std::string_view name);
[[nodiscard]] QueryResult<Term> window_call(std::string name, std::vector<Term> operands);

/// A layout in which each operand that is not a literal is a column.
[[nodiscard]] Layout layout_of_terms(std::span<const Term> terms);
[[nodiscard]] std::vector<Expression> expressions_of(std::vector<Term> terms);
/// A 700 in the form in which a query is rejected.
[[nodiscard]] QueryError invalid_query(std::string_view detail);
/// The 700 for a function that does not take operands of these types.
[[nodiscard]] QueryError cannot_apply(std::string_view name, std::span<const Term> operands);

// Which types the multi-stage dialect compares, and in which type.

/// A call of =, <>, <, <=, >, >=, IN, NOT IN, BETWEEN or IS [NOT] DISTINCT FROM.
[[nodiscard]] QueryResult<Term> comparison_call(Op op, std::vector<Term> operands);

/// Fails unless the two can be compared with no conversion but that of text, as IN, BETWEEN, USING
/// and rows of values require. `name` is for the error.
[[nodiscard]] QueryStatus check_same_family(std::string_view name, const Term& left,
                                            const Term& right);

// A literal such as 0.07, and arithmetic on a BIG_DECIMAL, are DECIMALs to SQL, and yet Pinot shows
// them as DOUBLEs. Their terms are DOUBLEs that can also give the exact number, which is what
// counts beside a BIG_DECIMAL.

/// Whether the term is a FLOAT or a DOUBLE that stands for no DECIMAL.
[[nodiscard]] bool is_approximate(const Term& term);
/// The DOUBLE that shows a term of type BIG_DECIMAL.
[[nodiscard]] QueryResult<Term> shown_as_double(Term decimal);
/// A DOUBLE that stands for a DECIMAL as a BIG_DECIMAL. Any other term is given back as it is.
[[nodiscard]] QueryResult<Term> exact_form(Term term);
/// Whether the terms are all exact numbers or nulls, and DOUBLEs would lose digits of one.
[[nodiscard]] bool needs_decimals(std::span<const Term> terms);

/// plus, minus, times or divide of two operands, or nothing if it is to be computed without
/// decimals.
[[nodiscard]] QueryResult<std::optional<Term>> exact_arithmetic(Op op, Term left, Term right);

}  // namespace cuvee
