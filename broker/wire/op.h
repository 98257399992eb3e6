#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace cuvee {

/// The operators of expressions, and the calls that give a query its structure. Any other call
/// names a function of the library.
enum class Op : std::uint8_t {
  // clang-format off
  none,
  logical_and, logical_or, logical_not,
  equals, not_equals, less, less_or_equal, greater, greater_or_equal, in, not_in, between, range,
  is_distinct_from, is_not_distinct_from, is_null, is_not_null,
  is_true, is_not_true, is_false, is_not_false, like, regexp_like, json_match,
  plus, minus, times, divide, mod, cast, case_when, coalesce,
  filter, distinct, alias, ascending, descending, nulls_first, nulls_last,
  // The binder replaces the operators below, so no server gets them.
  row, exists, some, all, between_symmetric,
  // clang-format on
};

/// Operators that most rules treat alike. op_table lists the members of each family.
enum class OpFamily : std::uint8_t {
  // clang-format off
  other, connective, equality, inequality, membership, interval, distinctness, null_test,
  truth_test, pattern, arithmetic,
  // clang-format on
};

struct OpTraits {
  /// A filter kind that keeps the rows which its positive form drops.
  static constexpr unsigned negated = 1;
  /// A comparison that holds for a value which equals its bound.
  static constexpr unsigned inclusive = 2;
  /// An inequality whose right side bounds its left side from below.
  static constexpr unsigned lower_bound = 4;

  Op op;
  /// The name on the wire. Pinot's filter kinds are in upper case. A request may also hold
  /// "equals", which is not the filter kind but the library's function of that name.
  std::string_view spelling;
  OpFamily family = OpFamily::other;
  unsigned flags = 0;
  std::string_view symbol = spelling;  ///< How error messages show it: "<=" for less_or_equal.
  Op mirrored = op;  ///< The comparison that means the same when the sides are swapped.
  Op strict = op;    ///< The inequality without its "or equal".

  [[nodiscard]] constexpr bool has(unsigned flag) const { return (flags & flag) != 0; }
};

/// One row for each Op, in the order of the enum.
inline constexpr OpTraits op_table[] = {
    {Op::none, ""},
    {Op::logical_and, "AND", OpFamily::connective},
    {Op::logical_or, "OR", OpFamily::connective},
    {Op::logical_not, "NOT", OpFamily::connective, OpTraits::negated},
    {Op::equals, "EQUALS", OpFamily::equality, 0, "="},
    {Op::not_equals, "NOT_EQUALS", OpFamily::equality, OpTraits::negated, "<>"},
    {Op::less, "LESS_THAN", OpFamily::inequality, 0, "<", Op::greater},
    {Op::less_or_equal, "LESS_THAN_OR_EQUAL", OpFamily::inequality, OpTraits::inclusive,
     "<=", Op::greater_or_equal, Op::less},
    {Op::greater, "GREATER_THAN", OpFamily::inequality, OpTraits::lower_bound, ">", Op::less},
    {Op::greater_or_equal, "GREATER_THAN_OR_EQUAL", OpFamily::inequality,
     OpTraits::lower_bound | OpTraits::inclusive, ">=", Op::less_or_equal, Op::greater},
    {Op::in, "IN", OpFamily::membership},
    {Op::not_in, "NOT_IN", OpFamily::membership, OpTraits::negated},
    {Op::between, "BETWEEN", OpFamily::interval, OpTraits::inclusive},
    {Op::range, "RANGE", OpFamily::interval},
    {Op::is_distinct_from, "isdistinctfrom", OpFamily::distinctness},
    {Op::is_not_distinct_from, "isnotdistinctfrom", OpFamily::distinctness},
    {Op::is_null, "IS_NULL", OpFamily::null_test},
    {Op::is_not_null, "IS_NOT_NULL", OpFamily::null_test, OpTraits::negated},
    {Op::is_true, "istrue", OpFamily::truth_test},
    {Op::is_not_true, "isnottrue", OpFamily::truth_test},
    {Op::is_false, "isfalse", OpFamily::truth_test},
    {Op::is_not_false, "isnotfalse", OpFamily::truth_test},
    {Op::like, "LIKE", OpFamily::pattern},
    {Op::regexp_like, "REGEXP_LIKE", OpFamily::pattern},
    {Op::json_match, "JSON_MATCH"},
    {Op::plus, "plus", OpFamily::arithmetic, 0, "+"},
    {Op::minus, "minus", OpFamily::arithmetic, 0, "-"},
    {Op::times, "times", OpFamily::arithmetic, 0, "*"},
    {Op::divide, "divide", OpFamily::arithmetic, 0, "/"},
    {Op::mod, "mod", OpFamily::arithmetic},
    // clang-format off
    {Op::cast, "cast"}, {Op::case_when, "case"}, {Op::coalesce, "coalesce"},
    {Op::filter, "filter"}, {Op::distinct, "distinct"}, {Op::alias, "as"},
    {Op::ascending, "asc"}, {Op::descending, "desc"},
    {Op::nulls_first, "nullsfirst"}, {Op::nulls_last, "nullslast"},
    {Op::row, "row"}, {Op::exists, "exists"}, {Op::some, "some"}, {Op::all, "all"},
    {Op::between_symmetric, "betweensymmetric"},
    // clang-format on
};
static_assert(std::size(op_table) == static_cast<int>(Op::between_symmetric) + 1);
static_assert(std::ranges::is_sorted(op_table, {}, &OpTraits::op));

[[nodiscard]] constexpr const OpTraits& traits_of(Op op) { return op_table[static_cast<int>(op)]; }
[[nodiscard]] constexpr std::string_view spelling_of(Op op) { return traits_of(op).spelling; }

// Whether an operator or a named function is the wanted Op, in the wanted family, or of that name.
inline bool callee_matches(Op op, std::string_view /*name*/, Op wanted) { return op == wanted; }
inline bool callee_matches(Op op, std::string_view /*name*/, OpFamily wanted) {
  return traits_of(op).family == wanted;
}
inline bool callee_matches(Op /*op*/, std::string_view name, std::string_view wanted) {
  return name == wanted;
}

/// What a call applies: an operator, or else a function by its name.
struct Callee {
  Op op = Op::none;
  std::string name;  ///< Empty for an operator.

  Callee(Op called, std::string function = {}) : op(called), name(std::move(function)) {}
  /// Reads a name as it stands on the wire. An operator's spelling gives that operator, so equal
  /// calls have one form.
  Callee(const std::convertible_to<std::string_view> auto& spelling) {
    const auto* row = std::ranges::find(op_table, std::string_view(spelling), &OpTraits::spelling);
    op = row == std::end(op_table) ? Op::none : row->op;
    name = op == Op::none ? std::string_view(spelling) : "";
  }

  /// Whether it is any of the given operators, families and function names.
  [[nodiscard]] bool is(auto... wanted) const { return (callee_matches(op, name, wanted) || ...); }
  [[nodiscard]] std::string_view spelling() const {
    return op == Op::none ? name : spelling_of(op);
  }
};

/// Whether it is =, <>, <, <=, >, >=, IN, NOT IN, BETWEEN or Pinot's RANGE.
[[nodiscard]] constexpr bool is_comparison(Op op) {
  using enum OpFamily;
  const OpFamily family = traits_of(op).family;
  return family == equality || family == inequality || family == membership || family == interval;
}

}  // namespace cuvee
