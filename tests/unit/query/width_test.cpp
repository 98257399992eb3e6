#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "broker/compute/expression_list.h"
#include "rig.h"

namespace cuvee {
namespace {

using testing::HasSubstr;

const std::string dialects[] = {"", "SET useMultistageEngine=true; "};

/// `form` for each number below `count`, which is its {0}.
std::string numbered(int count, std::string_view form, std::string_view between = ", ") {
  std::string text;
  for (int number = 0; number < count; ++number) {
    text.append(number == 0 ? "" : between).append(fmt::format(fmt::runtime(form), number));
  }
  return text;
}

TEST(Width, ListsAsLongAsTheLimitArePlanned) {
  constexpr int width = 2000;
  const auto schema = std::make_shared<Schema>();
  for (int column = 0; column < width; ++column) {
    schema->fields.push_back({fmt::format("c{}", column), Type::int32});
  }
  for (const std::string& sql : {
           "SELECT c0 FROM t WHERE " + numbered(width, "c1 = {0} OR c{0} = 1", " OR "),
           fmt::format("SELECT {0} FROM t GROUP BY {0} ORDER BY {0}", numbered(width, "c{0}")),
           fmt::format("SELECT {} FROM (VALUES (1, 2)) v(a, b)", numbered(width, "*")),
           std::string("SELECT c0 FROM t a NATURAL JOIN t b"),
       }) {
    const QueryResult<Plan> plan = Plan::make_multi_stage(
        *parse_statement(sql), [&](const ast::Source&) { return TableFacts{"t", schema}; });
    EXPECT_TRUE(plan) << plan.error().message;
  }
}

TEST(Width, AShortQueryThatStandsForAHugeOneIsRefused) {
  const std::string text = "'" + std::string(100'000, 'a') + "'";
  const std::string wide = "concat(s, " + text + ")";
  for (const std::string& dialect : dialects) {
    for (const std::string& sql : {
             fmt::format("SELECT CASE {} {} END FROM pair", wide,
                         numbered(2000, "WHEN '{0}' THEN 1", " ")),
             fmt::format("SELECT CASE {}1 {} END FROM pair", std::string(100'000, '0'),
                         numbered(2000, "WHEN {0} THEN 1", " ")),
             fmt::format("SELECT CASE {} {} END FROM pair",
                         numbered(100, std::string(1000, 'a'), "."),
                         numbered(2000, "WHEN {0} THEN 1", " ")),
             fmt::format("SELECT {} AS a FROM pair ORDER BY {}", wide, numbered(2000, "a")),
             fmt::format("SELECT {} FROM pair GROUP BY {}", wide, numbered(2000, "1")),
             fmt::format("SELECT {}", numbered(20, "repeat(repeat('a', 2000), 2000)")),
         }) {
      EXPECT_THAT(Rig::pair().rows(dialect + sql).substr(0, 200),
                  HasSubstr("Written out, the query passes the limit of 500000 terms"))
          << dialect << sql.substr(0, 30);
    }
  }
}

TEST(Width, NamesAndWindowCallsAreBounded) {
  EXPECT_EQ(Rig::pair().rows("SELECT 1 AS " + std::string(1024, 'a')), "[[1]]");
  EXPECT_THAT(Rig::pair().rows("SELECT 1 AS " + std::string(1025, 'a')),
              HasSubstr("A name passes the limit of 1024 bytes at line 1, column 13"));
  EXPECT_THAT(Rig::pair().rows(fmt::format("{}SELECT coalesce({}) FROM pair", dialects[1],
                                           numbered(2001, "LAG(id, {0}) OVER ()"))),
              HasSubstr("passes the limit of 2000 calls over one window"));
}

TEST(Width, AConditionTooLongToCopyToEachBranchOfAUnionStaysAboveIt) {
  const auto query = [](int values) {
    return fmt::format("{}SELECT COUNT(*) FROM ({}) WHERE id IN ({})", dialects[1],
                       numbered(100, "SELECT id FROM pair", " UNION ALL "),
                       numbered(values, "{0}3"));
  };
  EXPECT_TRUE(Rig::pair().plan(query(2))->leaves()[0].filter);
  EXPECT_FALSE(Rig::pair().plan(query(10'000))->leaves()[0].filter);
  EXPECT_EQ(Rig::pair().rows(query(10'000)), "[[100]]");
}

TEST(Width, AListOfValuesIsSearchedWhateverItsOrderAndTypes) {
  EXPECT_EQ(Rig::pair().rows("SELECT id IN (6, 0/0, 2.5, 3.0, 5000000000, 1), "
                             "s IN ('white', 'a', 'rosé') FROM pair ORDER BY id"),
            "[[true,false],[false,true],[true,false],[false,false],[false,true],[true,true]]");
}

TEST(ExpressionList, ALongOneFindsTheFirstThatIsEqual) {
  const auto decimal = [](const char* text) {
    return Expression::literal(Value::decimal(*Decimal::parse(text)));
  };
  ExpressionList list;
  for (int number = 0; number < 100; ++number) {
    list.add(Expression::literal(Value::int32(number % 50)));
  }
  EXPECT_EQ(list.find(Expression::literal(Value::int32(7))), 7);
  EXPECT_EQ(list.add_once(Expression::literal(Value::int64(7))), 100);
  EXPECT_EQ(list.add_once(decimal("1.0")), 101);
  EXPECT_EQ(list.add_once(decimal("1.00")), 101);
  EXPECT_EQ(list.add_once(Expression::literal(Value::float64(NAN))), 102);
  EXPECT_EQ(list.add_once(Expression::literal(Value::float64(-NAN))), 102);
}

}  // namespace
}  // namespace cuvee
