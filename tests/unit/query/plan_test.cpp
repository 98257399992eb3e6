#include <gmock/gmock.h>

#include "broker/execute/operators.h"
#include "broker/wire/broker_response.h"
#include "rig.h"
#include "tests/support/samples.h"

namespace cuvee {
namespace {

Schema schema_of(std::vector<Field> fields) { return {"t", std::move(fields)}; }

/// Each server alone would keep a different group, and neither would keep the largest.
Rig skewed_groups() {
  const Schema schema = schema_of({{"k", Type::string}, {"n", Type::int32}});
  Rig rig(schema);
  rig.add_server("east", schema, R"([["c", 5], ["b", 4], ["a", 1]])");
  rig.add_server("west", schema, R"([["d", 6], ["b", 4], ["a", 1]])");
  return rig;
}

TEST(Plan, RealServersRepliesMergeToTheRealBrokersAnswer) {
  for (const auto& [sample, sql] : std::initializer_list<SqlCase>{
           {"ordered", "SELECT s, id FROM pair ORDER BY i DESC, id LIMIT 2 OFFSET 1"},
           {"avg",
            "SELECT AVG(i), AVG(l), AVG(f), AVG(d), AVG(bd), AVG(b), AVG(ts) FROM pair WHERE id <> "
            "3"},
           {"aggregates-mv",
            "SELECT COUNT(mi), SUM(ml), MIN(mf), MAX(md), AVG(mi), COUNT(DISTINCT ms) FROM pair"},
           {"aggregates-nulls",
            "SET enableNullHandling=true; SELECT COUNT(*), COUNT(i), SUM(i), MIN(i), MAX(i), "
            "AVG(i), "
            "COUNT(DISTINCT s) FROM pair"},
           {"group-by",
            "SELECT s, SUM(id) AS total, AVG(id), COUNT(DISTINCT i) FROM pair GROUP BY s "
            "HAVING COUNT(*) > 1 ORDER BY MAX(id) DESC LIMIT 5"},
           {"group-by-nulls",
            "SET enableNullHandling=true; SELECT s, COUNT(i), SUM(i), AVG(i), COUNT(DISTINCT i) "
            "FROM pair GROUP BY s ORDER BY s"},
           {"pruned-group-by", "SELECT id, AVG(i) FROM pair GROUP BY id"},
       }) {
    SCOPED_TRACE(sample);
    std::vector<LeafRows> replies;
    for (const std::string suffix : {".0.bin", ".1.bin"}) {
      const std::string bytes = read_sample("datatables/" + std::string(sample) + suffix);
      replies.push_back(*Rig::pair().request(sql).read(*decode_data_table(bytes)));
    }
    const std::string http = read_sample("responses/" + std::string(sample) + ".http");
    const Batch expected = *parse_broker_response(http.substr(http.find('{')))->rows;
    const Batch merged = run_plan(*Rig::pair().plan(sql), replies)->rows;
    EXPECT_EQ(rows_as_json(merged), rows_as_json(expected));
    EXPECT_EQ(merged.names, expected.names);
    EXPECT_EQ(merged.types(), expected.types());
  }
}

TEST(Plan, FiltersGoOutAsTheRealBrokerSendsThem) {
  for (const auto& [sample, condition] : std::initializer_list<SqlCase>{
           {"like", "s LIKE 'R%' AND s NOT LIKE '_ed' OR REGEXP_LIKE(s, '^wh')"},
           {"between", "id BETWEEN 2 AND 5 AND d NOT BETWEEN 0.5 AND 1e8"},
           {"not", "NOT (id = 1 OR s <> 'red') OR i IS NULL AND NOT l IS NOT NULL"},
       }) {
    const std::string real = read_sample("requests/filter-" + std::string(sample) + ".bin");
    const LeafRequest ours =
        Rig::pair().request("SELECT id FROM t WHERE " + std::string(condition));
    EXPECT_EQ(ours.query().filter, decode_request(real)->query.filter) << condition;
  }
}

TEST(Plan, AnEmptyRepliesTypesAreIgnoredButAWrongShapeIsCaught) {
  const LeafRequest request = Rig::pair().request("SELECT id, d FROM t ORDER BY l");
  const DataTable pruned = *decode_data_table(read_sample("datatables/pruned-selection.bin"));
  EXPECT_THAT(request.read(pruned)->rows.types(),
              testing::ElementsAre(Type::int64, Type::int32, Type::float64));

  const Column text = Column::repeat(Value::string("x"), 1);
  EXPECT_EQ(request.check({Batch{{"l"}, {text}}}).error().message,
            "the reply has 1 columns in place of 3");
  EXPECT_EQ(request.check({Batch{{"l", "id", "d"}, {text, text, text}}}).error().message,
            "the reply has l as STRING in place of LONG");
  EXPECT_FALSE(request.check({}));
  EXPECT_FALSE(Rig::pair().request("SELECT COUNT(*) FROM t").check(pruned));
}

TEST(Plan, TheLimitIsPushedDownOnlyWhenKeysAloneDecideTheOrder) {
  const auto pushed = [](const std::string& tail) {
    const PinotQuery query =
        Rig::pair().request("SELECT s, b, SUM(i) FROM t GROUP BY s, b " + tail).query();
    return join_expressions(query.order_by) + " " + std::to_string(query.limit);
  };
  EXPECT_EQ(pushed("LIMIT 3"), "asc(s), asc(b) 3");
  EXPECT_EQ(pushed("ORDER BY b DESC NULLS LAST LIMIT 3, 2"), "nullslast(desc(b)), asc(s) 5");
  EXPECT_EQ(pushed("ORDER BY b, s, SUM(i)"), "asc(b), asc(s) 10");
  EXPECT_EQ(pushed("ORDER BY b, SUM(i)"), " 100000");
  EXPECT_EQ(pushed("HAVING SUM(i) > 0"), " 100000");
  EXPECT_EQ(pushed("LIMIT 100001"), " 100000");
}

TEST(Plan, GroupTotalsAreExactOrFlagged) {
  const Rig rig = skewed_groups();
  const std::string top = "SELECT k, SUM(n) FROM t GROUP BY k ORDER BY 2 DESC LIMIT 1";
  EXPECT_EQ(rig.rows(top), R"([["b",8.0]])");
  EXPECT_EQ(rig.rows("SET minServerGroupTrimSize=1; SET serverReturnFinalResult=true; " + top),
            R"([["b",8.0]])");
  EXPECT_EQ(rig.rows("SELECT k, SUM(n) FROM t GROUP BY k LIMIT 1"), R"([["a",2.0]])");
  EXPECT_THAT(rig.rows("SET numGroupsLimit=2; " + top), testing::EndsWith(" flagged"));
  EXPECT_THAT(rig.rows("SET numGroupsLimit=2; SELECT k FROM t GROUP BY k HAVING k < 'b'"),
              testing::EndsWith(" flagged"));
}

TEST(Plan, TheClusterNameIsALiteralForEachCluster) {
  const Rig rig = skewed_groups();
  EXPECT_EQ(rig.rows("SELECT $clusterName, SUM(n) FROM t GROUP BY 1 ORDER BY 1 DESC"),
            R"([["west",11.0],["east",10.0]])");
  EXPECT_EQ(rig.rows("SELECT $clustername, 'east', k FROM t ORDER BY 1, k DESC LIMIT 2, 2"),
            R"([["east","east","a"],["west","east","d"]])");
  EXPECT_EQ(rig.rows("SELECT DISTINCT $clusterName FROM t WHERE n = 6"), R"([["west"]])");
  EXPECT_EQ(rig.rows("SELECT $clusterName FROM t WHERE n > 4"), R"([["east"],["west"]])");
  EXPECT_EQ(rig.rows("SELECT k, COUNT(DISTINCT $clusterName) FROM t GROUP BY k LIMIT 1, 2"),
            R"([["b",2],["c",1]])");
  EXPECT_EQ(rig.rows("SELECT COUNT(*) FROM t WHERE $clusterName LIKE 'E%' OR n = 6"), "[[4]]");

  const Plan plan = *rig.plan("SELECT k FROM t WHERE $clusterName IN ('west', 'apac')");
  EXPECT_FALSE(LeafRequest::make(plan.leaves()[0], {"east", "t_OFFLINE"})->has_value());
  EXPECT_FALSE(LeafRequest::make(plan.leaves()[0], {"west", "t_OFFLINE"})->value().query().filter);
}

TEST(Plan, AMembersColumnsWidenOrTheQueryIsRefusedByName) {
  const Schema logical = schema_of(
      {{"n", Type::int64}, {"x", Type::float64}, {"s", Type::string}, {"b", Type::boolean}});
  Rig rig(logical);
  rig.add_server("east", logical, R"([[7, 0.5, "a", true], [5000000000, 0.1, "b", true]])");
  rig.add_server("west", schema_of({{"N", Type::int32}, {"x", Type::float32}, {"s", Type::int32}}),
                 "[[7, 0.5, 1], [null, 0.1, 2]]");

  EXPECT_EQ(rig.rows("SELECT n, x, COUNT(*) FROM t WHERE n IN (7, 5000000000) GROUP BY n, x"),
            "[[7,0.5,2],[5000000000,0.1,1]]");
  EXPECT_EQ(rig.rows("SELECT COUNT(DISTINCT x) FROM t"), "[[3]]");
  EXPECT_EQ(rig.rows("SELECT x FROM t WHERE n IS NULL"), "[[0.10000000149011612]]");
  EXPECT_EQ(rig.rows("SELECT n FROM t WHERE b"),
            "710 UnknownColumnError: Table 't_OFFLINE' in cluster 'west' has no column 'b'");
  EXPECT_EQ(
      rig.rows("SELECT s FROM t"),
      "700 QueryValidationError: Table 't_OFFLINE' in cluster 'west' holds column 's' as INT, "
      "which does not widen to STRING");
}

TEST(Plan, LongsCompareExactlyAndStringsSortAsInJava) {
  const Schema schema = schema_of({{"a", Type::int64}, {"b", Type::int64}, {"s", Type::string}});
  Rig rig(schema);
  rig.add_server("east", schema, R"([[9007199254740993, 9007199254740992, "\uff21"]])");
  rig.add_server("west", schema, R"([[9007199254740993, 9007199254740993, "\ud83c\udf77"]])");

  EXPECT_EQ(rig.rows("SELECT b FROM t WHERE a > b"), "[[9007199254740992]]");
  EXPECT_EQ(rig.rows("SELECT b FROM t GROUP BY a, b HAVING a = b"), "[[9007199254740993]]");
  // In UTF-8 the wine glass comes last; in UTF-16 it comes first.
  EXPECT_EQ(rig.rows("SELECT b FROM t ORDER BY s LIMIT 1"), "[[9007199254740993]]");
  EXPECT_EQ(rig.rows("SELECT b FROM t WHERE s < 'Ａ'"), "[[9007199254740993]]");
}

TEST(Plan, ExplainShowsWhatEachServerIsAsked) {
  const Plan plan = *skewed_groups().plan("SELECT k, SUM(n) FROM t WHERE n > 1 GROUP BY k LIMIT 2");
  const Expression boundary = Expression::call(
      Op::less, {Expression::identifier("n"), Expression::literal(Value::int32(9))});
  const LeafRequest request =
      LeafRequest::make(plan.leaves()[0], {"east", "t_OFFLINE", nullptr, boundary})->value();

  EXPECT_EQ(
      rows_as_json(plan.explain({{0, &request, "two", 1}, {0, &request, "one", 3}})),
      R"*([["BROKER_REDUCE(limit:2)",1,0],["PROJECT(k, sum(n))",2,1],)*"
      R"*(["LIMIT(rows:2, offset:0)",3,2],["SORT(by:[asc(k)], top:2)",4,3],)*"
      R"*(["MERGE(keys:[k], aggregates:[sum(n)])",5,4],["GATHER(table:t)",6,5],)*"
      R"*(["CLUSTER(name:east)",7,6],["TABLE(name:t_OFFLINE, select:[k, sum(n)], )*"
      R"*(filter:and(greater_than(n,'1'),less_than(n,'9')), groupBy:[k], orderBy:[asc(k)], )*"
      R"*(limit:2)",8,7],["SERVER(id:one, segments:3)",9,8],["SERVER(id:two, segments:1)",10,8]])*");
  EXPECT_EQ(rows_as_json(plan.explain({})), R"([["BROKER_EVALUATE",0,-1]])");
}

}  // namespace
}  // namespace cuvee
