#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/explore/generate.h"
#include "sim/explore/queries/queries.h"
#include "sim/kernel/simulation.h"
#include "sim/report/terminal.h"
#include "sim/scenario/runner.h"
#include "tests/support/property.h"

namespace cuvee::sim {
namespace {

void assert_passes(const Scenario& scenario) {
  const Outcome outcome = run_scenario(scenario);
  if (!outcome.passed()) {
    RC_FAIL(show_failure("generated", outcome, {}));
  }
}

/// Rows of one table in one cluster, or cut at random into clusters, servers and segments.
Scenario spread_rows(const Pools& pools, const Batch& rows, int clusters, Dice& dice) {
  Scenario scenario{.logical_tables = {{"sales", {{"sales_part"}}}}};
  std::vector<std::vector<RowIndex>> shares(clusters);
  for (RowIndex row = 0; row < rows.row_count(); ++row) {
    dice.pick(shares).push_back(row);
  }
  for (const std::vector<RowIndex>& share : shares) {
    TableSpec table{.name = "sales_part_OFFLINE",
                    .schema = schema_of("sales_part", pools),
                    .table_config = TableConfig::minimal_json("sales_part_OFFLINE"),
                    .segments = clusters == 1 ? 1 : dice.between(1, 5),
                    .rows = rows.take(share)};
    table.table_config["tableIndexConfig"]["nullHandlingEnabled"] = true;
    scenario.clusters.push_back({.name = fmt::format("c{}", scenario.clusters.size()),
                                 .servers = clusters == 1 ? 1 : dice.between(1, 3),
                                 .tables = {std::move(table)}});
  }
  return scenario;
}

/// A query that has one answer: whatever it leaves tied is then sorted by its own columns.
QueryStep draw_decided_query(const Pools& pools, Dice& dice) {
  const bool null_handling = dice.percent(50);
  QueryTree query;
  while (query.select.empty()) {
    query = draw_query(pools, {.null_handling = null_handling, .is_exact = true}, dice);
  }
  query.table = "sales";
  if (!query.group_by.empty() || query.select[0].sort != Term::Sort::aggregate) {
    for (const Term& term : query.select) {
      query.order_by.push_back({term});
    }
  }
  return {.sql = to_sql(query),
          .options = {{"enableMultiClusterRouting", "true"},
                      {"enableNullHandling", null_handling ? "true" : "false"}}};
}

std::vector<std::string> answers_in(const Scenario& scenario,
                                    const std::vector<QueryStep>& queries) {
  Simulation simulation;
  const auto federation = Federation::create(simulation, scenario);
  RC_ASSERT(federation.has_value() && simulation.run((*federation)->start()).has_value());
  std::vector<std::string> answers;
  for (const QueryStep& query : queries) {
    const HttpResult reply = simulation.run(send_query(**federation, query, "tag"));
    RC_ASSERT(reply.has_value());
    const Json response = *parse_json(reply->body);
    RC_ASSERT(query.sql + dump_json(response.at("exceptions")) == query.sql + "[]");
    answers.push_back(query.sql + dump_json(response.at("resultTable")));
  }
  return answers;
}

TEST(Generated, ScenariosKeepEveryInvariant) {
  check_property([] { assert_passes(generate_scenario(any_seed()).scenario); }, 40);
}

TEST(Generated, StepsOnAGivenFederationKeepEveryInvariant) {
  check_property(
      [] {
        const Scenario base = generate_scenario(any_seed()).scenario;
        const Scenario scenario = generate_scenario(any_seed(), &base).scenario;
        RC_ASSERT(scenario.config == base.config);
        assert_passes(scenario);
      },
      10);
}

TEST(Generated, AClusterWithoutServersGetsNoTableAndNoFaultOnServers) {
  Dice dice{Random(1)};
  const Pools pools = draw_pools(dice);
  Scenario base = spread_rows(pools, draw_rows(pools, 5, dice), 1, dice);
  base.clusters.push_back({.name = "front", .servers = 0});
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    for (const Step& step : generate_scenario(seed, &base).scenario.steps) {
      const auto* load = std::get_if<LoadStep>(&step.action);
      ASSERT_TRUE(load == nullptr || load->cluster != "front") << seed;
      const auto* fault = std::get_if<FaultStep>(&step.action);
      ASSERT_TRUE(fault == nullptr || fault->fault.peer != "front/servers") << seed;
    }
  }
}

TEST(Generated, OneHugeValueAmongNullsKeepsAColumnOutOfArithmetic) {
  Column column(Type::int64);
  column.append_null();
  for (int row = 1; row < 1200; ++row) {
    column.append_integer(row == 1 ? INT64_MAX : row);
  }
  Batch rows;
  rows.add("n", std::move(column));
  const Schema schema{.fields = {{.name = "n", .type = Type::int64, .kind = FieldKind::metric}}};
  EXPECT_FALSE(pools_of(schema, rows)[0].holds_small_numbers());
}

TEST(Generated, AnySplitOfRowsIntoClustersAndSegmentsGivesTheSameAnswer) {
  check_property(
      [] {
        Dice dice{Random(any_seed())};
        const Pools pools = draw_pools(dice);
        const Batch rows = draw_rows(pools, *rc::gen::inRange(0, 60), dice);
        std::vector<QueryStep> queries(10);
        std::ranges::generate(queries, [&] { return draw_decided_query(pools, dice); });
        const auto whole = answers_in(spread_rows(pools, rows, 1, dice), queries);
        const auto split =
            answers_in(spread_rows(pools, rows, *rc::gen::inRange(2, 5), dice), queries);
        for (std::size_t index = 0; index < queries.size(); ++index) {
          RC_ASSERT(split[index] == whole[index]);
        }
      },
      20);
}

TEST(Generated, SimplerQueriesAreAnsweredAndMatchTheirModels) {
  check_property(
      [] {
        Dice dice{Random(any_seed())};
        const Pools pools = draw_pools(dice);
        Scenario scenario = spread_rows(pools, draw_rows(pools, 20, dice), 1, dice);
        QueryTree query = draw_query(pools, {}, dice);
        query.table = query.model_table = "sales";
        QueryBook book;
        std::vector<QueryStep> variants(1);
        book.write(std::move(query), variants[0]);
        std::set<std::string> way_down;
        while (!variants.empty()) {
          for (const QueryStep& variant : variants) {
            scenario.steps.push_back({.action = variant});
          }
          const QueryStep next = dice.pick(variants);
          RC_ASSERT(way_down.insert(next.sql).second);
          variants = book.simpler(next);
        }
        assert_passes(scenario);
      },
      20);
}

TEST(Generated, AtLeast99PercentOfAnswersWithRowsAreCheckedRowByRow) {
  CheckCounts counts;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    add_counts(counts, run_scenario(generate_scenario(seed).scenario).counts);
  }
  EXPECT_GT(counts.by_rows, 100);
  EXPECT_GE(counts.by_rows * 100, (counts.answers - counts.refusals) * 99);
}

TEST(Generated, TheCheckerReadsEachQueryAsItWasMeant) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    EXPECT_EQ(generate_scenario(seed).queries.misreading(), std::nullopt) << seed;
  }
  const QueryStep step{.sql = "SELECT n FROM shop.sales"};
  EXPECT_EQ(find_misreading(step, {.database = "shop", .tables = {"sales"}}, {}), std::nullopt);
  EXPECT_EQ(find_misreading(step, {.database = "shop", .tables = {"stock"}}, {}),
            "the checker misreads the tables of a query: " + step.sql);
}

TEST(Generated, SomeRunsRetagABrokerAndKeepEveryInvariant) {
  const auto retags = [](const Step& step) {
    const auto* call = std::get_if<HttpStep>(&step.action);
    return call != nullptr && call->path.find("/updateTags") != std::string::npos;
  };
  int runs = 0;
  for (std::uint64_t seed = 0; seed < 1000 && runs < 10; ++seed) {
    const Scenario scenario = generate_scenario(seed).scenario;
    if (std::ranges::any_of(scenario.steps, retags)) {
      ++runs;
      const Outcome outcome = run_scenario(scenario);
      EXPECT_TRUE(outcome.passed()) << show_failure("generated", outcome, {});
    }
  }
  EXPECT_EQ(runs, 10);
}

}  // namespace
}  // namespace cuvee::sim
