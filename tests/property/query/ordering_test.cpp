#include "broker/compute/ordering.h"

#include <algorithm>
#include <numeric>

#include "broker/base/random.h"
#include "tests/support/property.h"

namespace cuvee {
namespace {

/// Values that the first eight bytes, or the bits of a number, would put in the wrong order.
const std::vector<std::pair<Type, std::vector<std::string>>> hard_to_sort = {
    {Type::int64, {"-9223372036854775808", "-1", "0", "1", "9223372036854775807"}},
    {Type::float64, {"-Infinity", "-1", "-0.0", "0", "1e-320", "Infinity", "NaN", "-NaN"}},
    {Type::decimal, {"-1", "2", "2.0", "10"}},
    {Type::string, {"", "a", "ab", "é", "\uE000", "\uFF21", "🍷", "abcdefgh", "abcdefghi"}},
    {Type::string,
     {"same/", "same/a", "same/\uFF21", "same/🍷a", "same/12345678b", "same/12345678a"}},
    {Type::bytes, {"", "00", "0000", "7f", "ee01", "ef00", "ff"}},
};

TEST(Ordering, AgreesWithAPlainSortOfValues) {
  check_property(
      [] {
        Random random(any_seed());
        const std::size_t rows = random.below(40);
        Batch input;
        std::vector<SortKey> keys;
        for (const char* name : {"a", "b"}) {
          const auto& [type, texts] = hard_to_sort[random.below(hard_to_sort.size())];
          Column column(type);
          while (column.size() < rows) {
            column.append(random.percent(15)
                              ? Value()
                              : *parse_value(type, texts[random.below(texts.size())]));
          }
          input.add(name, std::move(column));
          keys.push_back({Expression::identifier(name), random.percent(50), random.percent(50)});
        }

        std::vector<RowIndex> expected(rows);
        std::iota(expected.begin(), expected.end(), 0);
        std::ranges::sort(expected, [&](RowIndex left_row, RowIndex right_row) {
          for (std::size_t index = 0; index < keys.size(); ++index) {
            const Value left = input.columns[index].value(left_row);
            const Value right = input.columns[index].value(right_row);
            if (left.is_null() != right.is_null()) {
              return right.is_null() == keys[index].nulls_last;
            }
            if (const int order = compare(left, right); order != 0) {
              return (order > 0) == keys[index].descending;
            }
          }
          return left_row < right_row;
        });
        expected.resize(random.below(rows + 1));

        const Ordering ordering =
            *Ordering::compile(keys, Layout::of(input), {.null_handling = true});
        RC_ASSERT(*ordering.top(input, expected.size(), StopFlag()) == expected);
      },
      2000);
}

}  // namespace
}  // namespace cuvee
