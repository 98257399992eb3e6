#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "sim/explore/queries/terms.h"

namespace cuvee::sim {
namespace {

/// An INT this small is in no danger of overflow.
constexpr double small_integer_max = 1000;

}  // namespace

Term TermMaker::integer(int depth) {
  if (depth > 0 && dice_.percent(70)) {
    // A bare quotient is avoided, since under SUM it keeps its fraction.
    const std::string form =
        dice_.one_of({"({0} + {1})", "({0} - {1})", "({0} * 3)", "({0} / 2 + 1)", "({0} / {1} + 1)",
                      "({0} % 3)", "ABS({0})", "(0 - {0})"});
    std::vector<Term> operands = {integer(depth - 1)};
    if (form.find("{1}") != std::string::npos) {
      operands.push_back(integer(depth - 1));
    }
    return alike(Sort::number, form, std::move(operands));
  }
  const ColumnPool& pool = *dice_.pick(whole_);
  const bool has_room =
      pool.field.type == Type::int64 || std::ranges::all_of(pool.values, [&](const Value& value) {
        return std::abs(pool.as_stored(value).to_double()) < small_integer_max;
      });
  return has_room ? column(pool) : alike(Sort::other, "CAST({0} AS BIGINT)", {column(pool)});
}

TypedTerm TermMaker::typed_column() {
  const ColumnPool& pool = *dice_.pick(columns_);
  return {column(pool), pool};
}

TypedTerm TermMaker::partner_of(const ColumnPool& pool) {
  std::vector<const ColumnPool*> partners = columns_;
  std::erase_if(partners, [&](const ColumnPool* other) { return !are_compatible(pool, *other); });
  if (partners.empty()) {
    Term value = literal(pool);
    // A literal with a fraction would be a DOUBLE.
    return {pool.field.type == Type::float32
                ? alike(Sort::other, "CAST({0} AS FLOAT)", {std::move(value)})
                : std::move(value),
            pool};
  }
  const ColumnPool& partner = *dice_.pick(partners);
  return {column(partner), partner};
}

TypedTerm TermMaker::choice() {
  TypedTerm first = typed_column();
  TypedTerm second = partner_of(first.pool);
  std::vector<Term> operands = {std::move(first.term), std::move(second.term)};
  // Without null handling, a server's COALESCE and IS DISTINCT FROM find the nulls under defaults.
  const std::string form =
      dice_.one_of({mode_.null_handling ? "COALESCE({0}, {1})"
                                        : "COALESCE(CASE WHEN {0} = {0} THEN {0} END, "
                                          "CASE WHEN {1} = {1} THEN {1} END)",
                    "NULLIF({0}, {1})", "CASE WHEN {2} THEN {0} ELSE {1} END",
                    "CASE WHEN {2} THEN {0} WHEN {0} <> {1} THEN {1} END"});
  if (form.starts_with("CASE")) {
    operands.push_back(condition(1));
  }
  return {alike(Sort::other, form, std::move(operands)),
          form.starts_with("NULLIF") ? first.pool : union_of(first.pool, second.pool)};
}

TypedTerm TermMaker::typed_key() {
  if (std::optional<TypedTerm> call = dice_.percent(20) ? library_key() : std::nullopt) {
    return *std::move(call);
  }
  const int kind = dice_.between(0, 99);
  if (kind < 10 && !whole_.empty()) {
    return {alike(Sort::other, "CAST({0} AS BIGINT)", {integer(2)}), pool_of_numbers(Type::int64)};
  }
  if (kind < 18 && !small_.empty()) {
    return {alike(Sort::other, "(1.0 * {0})", {number(1)}), pool_of_numbers(Type::float64)};
  }
  if (kind < 30) {
    return choice();
  }
  if (kind < 34) {
    return {alike(Sort::other, "({0})", {condition(1)}), pool_of_booleans()};
  }
  TypedTerm plain = typed_column();
  if (kind < 44 && plain.pool.field.type == Type::string) {
    plain.term = text_function(plain.pool);
  }
  return plain;
}

TypedTerm TermMaker::typed_aggregate(const std::optional<Term>& over) {
  if (std::optional<TypedTerm> call =
          !over && dice_.percent(20) ? library_aggregate() : std::nullopt) {
    return *std::move(call);
  }
  TypedTerm argument = typed_column();
  const bool is_decimal = argument.pool.field.type == Type::decimal && !argument.pool.is_computed;
  std::string function = dice_.one_of({"COUNT", "MIN", "MAX", "SUM", "SUM", "AVG"});
  const bool adds_up = function == "SUM" || function == "AVG";
  if (adds_up && !whole_.empty() && dice_.percent(50)) {
    argument = {integer(1), pool_of_numbers(Type::int64)};
  } else if (adds_up && !argument.pool.adds_up_exactly() && !(is_decimal && function == "SUM")) {
    function = "COUNT";
  }
  ColumnPool pool = argument.pool;
  if (function == "COUNT" || (function == "SUM" && pool.holds_integers())) {
    pool = pool_of_numbers(Type::int64);
  } else if (function == "AVG") {
    pool = pool_of_numbers(Type::float64);
    pool.is_rounded = true;
  }
  const bool counts_rows = function == "COUNT" && dice_.percent(40);
  const bool is_distinct = !over && !counts_rows && !(is_decimal && adds_up) && dice_.percent(15);
  const bool has_filter = dice_.percent(15);
  if (has_filter && over && (function == "MIN" || function == "MAX")) {
    // SQLite 3.40 ignores the FILTER of these two over a sliding frame.
    return {{Sort::aggregate,
             function + "({0}) FILTER (WHERE {1}){2}",
             function + "(CASE WHEN {1} THEN {0} END){2}",
             {std::move(argument.term), condition(1), *over}},
            std::move(pool)};
  }
  Term filter;
  if (has_filter) {
    filter = alike(Sort::optional, " FILTER (WHERE {0})", {condition(1)});
  }
  Term call =
      alike(Sort::aggregate, function + (is_distinct ? "(DISTINCT {0}){1}{2}" : "({0}){1}{2}"),
            {counts_rows ? alike(Sort::other, "*") : std::move(argument.term), std::move(filter),
             over.value_or(Term())});
  if (function == "SUM" && pool.field.type == Type::float32) {
    call.model = "as_float(" + call.model + ")";
  } else if (function == "SUM" && pool.field.type == Type::decimal) {
    call.model = "as_decimal(" + call.model + ")";
  }
  return {std::move(call), std::move(pool)};
}

Term TermMaker::link(const Pools& others) {
  const ColumnPool other = TermMaker(others, mode_, dice_).typed_column().pool;
  // Columns of one name have values in common.
  const auto namesake = std::ranges::find_if(columns_, [&](const ColumnPool* own) {
    return own->field.name == other.field.name && are_compatible(*own, other);
  });
  Term own =
      namesake != columns_.end() && dice_.percent(70) ? column(**namesake) : partner_of(other).term;
  if (other.holds_small_numbers() && !whole_.empty() && other.field.type != Type::float32 &&
      dice_.percent(10)) {
    own = integer(1);
  }
  std::vector<Term> sides = {std::move(own), column(other)};
  if (dice_.percent(50)) {
    std::swap(sides[0], sides[1]);
  }
  const int kind = dice_.between(0, 99);
  if (kind < 12 && mode_.null_handling) {
    return alike(Sort::condition,
                 dice_.one_of({"({0} IS NOT DISTINCT FROM {1})", "({0} IS DISTINCT FROM {1})"}),
                 std::move(sides));
  }
  return alike(Sort::condition, "{0} " + (kind < 75 ? "=" : relation()) + " {1}", std::move(sides));
}

}  // namespace cuvee::sim
