#include <gtest/gtest.h>

#include "broker/compute/filter.h"
#include "broker/compute/grouping.h"
#include "broker/compute/ordering.h"
#include "rig.h"

namespace cuvee {
namespace {

const Expression column_n = Expression::identifier("n");

/// Long enough to be handled in several pieces. Row r holds r * 7919 modulo `modulus`.
Batch scattered_numbers(std::int64_t modulus) {
  std::vector<std::int64_t> numbers(2 * rows_between_stops + 1);
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    numbers[row] = static_cast<std::int64_t>(row) * 7919 % modulus;
  }
  return {{"n"}, {Column::of_integers(Type::int32, std::move(numbers))}};
}

Grouping count_by_n(const Batch& input) {
  const Expression count = Expression::call("count", {Expression::identifier("*")});
  return *Grouping::compile({&column_n, 1}, {&count, 1}, Layout::of(input), {});
}

TEST(Compute, ARangeIsReadFromItsText) {
  using namespace std::string_literals;
  const Batch input{{"n"}, {Column::of_integers(Type::int32, {1, 2, 5, 6})}};
  const auto kept = [&](const std::string& range) -> std::string {
    const QueryResult<Evaluator> filter = compile_filter(
        Expression::call(Op::range, {column_n, Expression::literal(Value::string(range))}),
        Layout::of(input), {});
    return filter ? rows_as_json(input.take(*matching_rows(*filter, input))) : "refused";
  };
  EXPECT_EQ(kept("(1\0"s + "5]"), "[[2],[5]]");
  EXPECT_EQ(kept("[2\0*)"s), "[[2],[5],[6]]");
  EXPECT_EQ(kept("(*\0"s + "2)"), "[[1]]");
  for (const std::string& bad : {""s, "\0"s, "(1,5)"s, "(\0)"s, "(a\0b)"s}) {
    EXPECT_EQ(kept(bad), "refused");
  }
}

TEST(Compute, LogicAndComparisonsHaveThreeValues) {
  EXPECT_EQ(Rig::pair().rows("SELECT NULL AND false, NULL AND true, NULL OR true, NOT NULL, "
                             "1 IN (1, NULL), 1 IN (2, NULL), 1 NOT IN (1, NULL), "
                             "1 BETWEEN 2 AND NULL, 1 BETWEEN 0 AND NULL, NULL IS NOT TRUE"),
            "[[false,null,true,null,true,null,false,false,null,true]]");
}

TEST(Compute, ALongChainOfOrsTestsEveryLink) {
  std::string sql = "SET enableNullHandling=true; SELECT i = 20";
  for (int value = -40; value < 10; ++value) {
    sql += " OR i = " + std::to_string(value);
  }
  EXPECT_EQ(Rig::pair().rows(sql + " FROM t ORDER BY id"),
            "[[false],[true],[null],[false],[true],[true]]");
}

TEST(Compute, LikeHasTwoWildcardsAndABackslashMakesThemPlain) {
  EXPECT_EQ(
      Rig::pair().rows("SELECT 'é' LIKE '_', 'a\nb' LIKE 'a%', 'ab' LIKE 'a', 'a%' LIKE 'a\\%', "
                       "'ab' LIKE 'a\\%', 'a(\\' LIKE 'A(\\'"),
      "[[true,true,false,true,false,true]]");
}

TEST(Compute, TopRowsOfALongInputAreInOrderAndTiesKeepTheirs) {
  const Batch input = scattered_numbers(10000);
  const SortKey key{column_n};
  const Ordering ordering = *Ordering::compile({&key, 1}, Layout::of(input), {});
  const std::vector<RowIndex> top = *ordering.top(input, 4, never_stop);
  EXPECT_EQ(top, (std::vector<RowIndex>{0, 10000, 20000, 30000}));
}

TEST(Compute, GroupsComeInTheOrderMetAndNewKeysPastTheLimitAreIgnored) {
  const Batch input = scattered_numbers(4);
  const Grouping grouping = count_by_n(input);
  GroupTable table(grouping, 3);
  ASSERT_TRUE(table.update(input, never_stop));
  EXPECT_EQ(rows_as_json(table.finals()), "[[0,8193],[3,8192],[2,8192]]");
}

TEST(Compute, ARaisedFlagStopsGroupingAndSorting) {
  const StopFlag raised = true;
  const Batch input = scattered_numbers(4);
  const Grouping grouping = count_by_n(input);
  EXPECT_EQ(GroupTable(grouping).update(input, raised).error().code, ErrorCode::query_cancellation);
  EXPECT_EQ(Ordering().top(input, 1, raised).error().code, ErrorCode::query_cancellation);
}

TEST(Compute, AStateThatCannotBeReadFailsTheMerge) {
  const Plan plan = *Rig::pair().plan("SELECT AVG(i) FROM t");
  const Batch garbage{{"avg(i)"}, {Column::repeat(Value::text(Type::object, "garbage"), 1)}};
  EXPECT_EQ(run_plan(plan, {LeafRows{garbage}}).error().code, ErrorCode::merge_response);
}

}  // namespace
}  // namespace cuvee
