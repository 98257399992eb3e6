#include <algorithm>
#include <cmath>

#include "sim/explore/queries/terms.h"

// Arithmetic on BIG_DECIMALs is exact, so 0.1 + 0.2 equals 0.3. A model computes in DOUBLEs, and
// as_decimal() then takes the error off.

namespace cuvee::sim {

TypedTerm TermMaker::decimal_arithmetic() {
  const ColumnPool& pool = *dice_.pick(decimals_);
  const char sign = dice_.one_of({'+', '-', '*'});
  const std::string operand = dice_.one_of({"0.1", "0.2", "0.07", "3", "1.5"});
  const Decimal right = *Decimal::parse(operand);
  ColumnPool results{.field = {.type = Type::decimal}, .is_computed = true};
  for (const Value& value : pool.values) {
    const Decimal left = pool.as_stored(value).as_decimal();
    results.values.push_back(Value::decimal(
        *(sign == '+' ? left.plus(right) : (sign == '-' ? left.minus(right) : left.times(right)))));
  }
  const std::string spelling = std::string("({0} ") + sign + " " + operand + ")";
  return {{Sort::other, spelling, "as_decimal" + spelling, {column(pool)}}, std::move(results)};
}

Term TermMaker::decimal_comparison() {
  TypedTerm left = decimal_arithmetic();
  if (dice_.percent(70)) {
    return test_of(std::move(left));
  }
  const std::string sign = relation();
  const bool meets_integer = !whole_.empty() && dice_.percent(40);
  return alike(Sort::condition, "{0} " + sign + " {1}",
               {std::move(left.term), column(*dice_.pick(meets_integer ? whole_ : decimals_))});
}

}  // namespace cuvee::sim
