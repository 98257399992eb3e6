#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include "rig.h"

namespace cuvee {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const std::string multi_stage = "SET useMultistageEngine=true; ";

/// Each column counts from 0. The rows lie on four servers.
void add_counting_table(Rig& rig, const std::string& name, std::size_t rows,
                        const std::vector<std::string>& columns) {
  Schema schema{name, {}};
  Batch all;
  std::vector<std::int64_t> numbers(rows);
  std::iota(numbers.begin(), numbers.end(), 0);
  for (const std::string& column : columns) {
    schema.fields.push_back({column, Type::int64});
    all.add(column, Column::of_integers(Type::int64, numbers));
  }
  for (std::size_t server = 0; server < 4; ++server) {
    rig.add_server("east", schema, all.slice(rows * server / 4, rows * (server + 1) / 4));
  }
}

class Pushdown : public testing::Test {
 protected:
  Pushdown() {
    add_counting_table(rig_, "sales", 400, {"wine", "shop", "amount", "unused"});
    add_counting_table(rig_, "wines", 40, {"wine", "price", "unused"});
    add_counting_table(rig_, "shops", 4, {"shop", "size"});
  }

  /// With one request for each leaf.
  std::string explain(const std::string& sql) const {
    const Plan plan = *rig_.plan(multi_stage + sql);
    std::vector<LeafRequest> asked;
    std::vector<PlannedRequest> requests;
    asked.reserve(plan.leaves().size());
    for (const Leaf& leaf : plan.leaves()) {
      asked.push_back(LeafRequest::make(leaf, {"east", leaf.table})->value());
      requests.push_back({requests.size(), &asked.back(), "server", 1});
    }
    return std::string(plan.explain_as_text(sql, requests).columns[1].text(0));
  }

  Rig rig_{Schema()};
};

TEST_F(Pushdown, EachSideOfAJoinGetsItsOwnFiltersAndColumns) {
  EXPECT_THAT(explain("SELECT amount FROM sales s JOIN wines w ON s.wine = w.wine AND price < 9 "
                      "WHERE shop = 3"),
              AllOf(HasSubstr("TABLE(name:sales, select:[amount, wine], filter:equals(shop,'3')"),
                    HasSubstr("TABLE(name:wines, select:[wine], filter:less_than(price,'9')"),
                    Not(HasSubstr("FILTER("))));
}

TEST_F(Pushdown, AnOuterJoinKeepsTheFiltersThatWouldChangeItsRows) {
  EXPECT_THAT(
      explain("SELECT amount FROM sales s LEFT JOIN wines w ON s.wine = w.wine AND shop = 3 "
              "WHERE price IS NULL"),
      Not(HasSubstr("filter:")));
}

TEST_F(Pushdown, ServersAggregateAndTheBrokerMerges) {
  EXPECT_THAT(
      explain("SELECT price, total FROM wines JOIN "
              "(SELECT wine, SUM(amount) AS total FROM sales GROUP BY wine) USING (wine)"),
      AllOf(HasSubstr("select:[wine, sumlong(amount)], groupBy:[wine]"), HasSubstr("MERGE(")));
}

TEST_F(Pushdown, ALimitPassesUnionsAndTheKeptSideOfAJoin) {
  EXPECT_THAT(explain("SELECT amount, price FROM sales LEFT JOIN wines USING (wine) "
                      "ORDER BY amount DESC LIMIT 3 OFFSET 2"),
              ContainsRegex("name:sales[^\n]*orderBy:.desc.amount.., limit:5\\)"));
  EXPECT_THAT(explain("SELECT wine FROM sales UNION ALL SELECT wine FROM wines LIMIT 3"),
              AllOf(HasSubstr("name:sales, select:[wine], limit:3)"),
                    HasSubstr("name:wines, select:[wine], limit:3)")));
  EXPECT_THAT(explain("SELECT amount FROM sales JOIN wines USING (wine) LIMIT 3"),
              Not(HasSubstr(", limit:3)")));
}

TEST_F(Pushdown, TheSmallSidesKeysNarrowTheLargeOneHoweverTheJoinIsWritten) {
  for (const std::string from :
       {"sales JOIN wines USING (wine)", "wines JOIN sales USING (wine)",
        "wines LEFT JOIN sales USING (wine)", "sales WHERE wine IN (SELECT wine FROM wines)"}) {
    EXPECT_THAT(explain("SELECT amount FROM " + from),
                HasSubstr("GATHER(table:sales, round:2, joinKeys:[wine])"));
  }
  EXPECT_THAT(explain("SELECT amount FROM sales LEFT JOIN wines USING (wine)"),
              Not(HasSubstr("joinKeys")));
}

TEST_F(Pushdown, JoinsAreOrderedByRowCountsAndNeverThroughAProduct) {
  EXPECT_THAT(
      explain("SELECT amount FROM wines w, shops p, sales s "
              "WHERE s.wine = w.wine AND s.shop = p.shop AND price = 1"),
      AllOf(ContainsRegex("table:sales.*table:wines.*table:shops"), Not(HasSubstr("on:[]"))));
  EXPECT_THAT(explain("SELECT amount FROM wines w, shops p, sales s "
                      "WHERE s.wine = w.wine AND s.shop = p.shop AND size = 1"),
              ContainsRegex("table:sales.*table:shops.*table:wines"));
}

TEST_F(Pushdown, KeysTooManyToListStillFindEveryMatch) {
  add_counting_table(rig_, "many", 10'004, {"n"});
  add_counting_table(rig_, "more", 20'008, {"n"});
  EXPECT_EQ(
      rig_.rows(multi_stage + "SELECT COUNT(*), MIN(n), MAX(n) FROM many JOIN more USING (n)"),
      "[[10004,0,10003]]");
}

TEST_F(Pushdown, KeysThatAnIntCannotHoldAreNotSent) {
  rig_.add_server("east", {"small", {{"n", Type::int32}}}, "[[1], [2], [3], [4], [5], [6]]");
  EXPECT_EQ(
      rig_.rows(multi_stage + "SELECT n FROM small JOIN (VALUES (2), (5000000000)) v(k) ON n = k"),
      "[[2]]");
}

TEST(Memory, HashTablesSortsWindowsAndStatesCountAsWellAsRows) {
  Rig rig({"t", {{"n", Type::int64}}}, {.limits = {1 << 20, 1 << 20, 450'000}});
  add_counting_table(rig, "t", 20'000, {"n"});
  // The table takes 160,000 bytes, and fits twice.
  EXPECT_EQ(
      rig.rows(multi_stage + "SELECT MAX(n + 1) FROM (SELECT n FROM t UNION ALL SELECT n FROM t)"),
      "[[20000]]");
  EXPECT_EQ(rig.rows(multi_stage + "SELECT n FROM t ORDER BY 0 - n LIMIT 1"), "[[19999]]");
  for (const std::string& sql :
       {multi_stage + "SELECT COUNT(*) FROM t a JOIN t b ON a.n = b.n + 20000",
        multi_stage + "SELECT n FROM t EXCEPT SELECT n FROM t",
        multi_stage + "SELECT n FROM t ORDER BY n",
        multi_stage + "SELECT MAX(r) FROM (SELECT RANK() OVER (ORDER BY n) AS r FROM t)",
        multi_stage + "SELECT COUNT(DISTINCT n + 1) FROM t",
        multi_stage + "SELECT distinctCountHLL(n + 1, 14) FROM t GROUP BY n % 100",
        std::string("SELECT n, COUNT(*) FROM t GROUP BY n ORDER BY 2 LIMIT 1")}) {
    EXPECT_THAT(rig.rows(sql), StartsWith("245 The query needs more than 450000 bytes")) << sql;
  }
}

TEST(Memory, AScanThatAServerWouldCutShortFails) {
  Rig rig(Schema(), {.limits = {1 << 20, 1 << 20, 16'000}});
  const Schema schema{"t", {{"n", Type::int64}}};
  rig.add_server("east", schema, Batch{{"n"}, {Column::repeat(Value::int64(1), 1000)}});
  EXPECT_EQ(rig.rows(multi_stage + "SELECT SUM(n + 1) FROM t"), "[[2000]]");
  Rig fuller(Schema(), {.limits = {1 << 20, 1 << 20, 16'000}});
  fuller.add_server("east", schema, Batch{{"n"}, {Column::repeat(Value::int64(1), 1001)}});
  EXPECT_THAT(fuller.rows(multi_stage + "SELECT SUM(n + 1) FROM t"),
              StartsWith("245 A server of table t has more than 1000 rows to send"));
}

TEST(Stop, AJoinEndsMidway) {
  std::string rows = "(0)";
  for (int number = 1; number < 1000; ++number) {
    rows += fmt::format(", ({})", number);
  }
  // Left alone, it would try 10^11 pairs.
  const Plan plan = *Rig(Schema()).plan(fmt::format(
      "{}WITH t(n) AS (VALUES {}) SELECT COUNT(*) FROM (SELECT a.n + b.n AS n FROM t a, "
      "t b LIMIT 320000) x, (SELECT a.n + b.n AS n FROM t a, t b LIMIT 320000) y "
      "WHERE x.n + y.n < 0",
      multi_stage, rows));
  StopFlag stop = false;
  const std::jthread canceller([&stop] {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    stop.raise();
  });
  const QueryResult<Answer> answer = run_plan(plan, {}, stop);
  ASSERT_FALSE(answer.has_value());
  EXPECT_EQ(answer.error().code, ErrorCode::query_cancellation);
}

}  // namespace
}  // namespace cuvee
