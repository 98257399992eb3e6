#include "sim/explore/scenarios/mistakes.h"

#include <absl/strings/str_replace.h>

#include "sim/explore/queries/terms.h"

namespace cuvee::sim {
namespace {

/// In these, @table is a table with the columns `region` and `amount`, and @database its database.
constexpr const char* single_stage_mistakes[] = {
    "SELECT region FROM @table WHERE",
    "SELECT nothing FROM @table",
    "SELECT region, COUNT(*) FROM @table",
    "SELECT a.region FROM @table a JOIN @table b ON a.amount = b.amount",
    "SELECT region FROM @table UNION SELECT region FROM @table",
    "SELECT region FROM elsewhere.@table",
    "SET database='elsewhere'; SELECT region FROM @table",
    "SET numGroupsLimit=0; SELECT region, COUNT(*) FROM @table GROUP BY region",
    "SET maxServerResponseSizeBytes=0; SELECT region FROM @table"};

constexpr const char* multi_stage_mistakes[] = {
    "SELECT nothing FROM @table",
    "SELECT region FROM elsewhere.@table",
    "SET database='elsewhere'; SELECT region FROM @table",
    "SET maxRowsInJoin=0; SELECT region FROM @table",
    "SELECT ARRAY[amount, 1] FROM @table GROUP BY 1",
    "SELECT ARRAY[amount, 1] FROM @table INTERSECT SELECT ARRAY[amount, 2] FROM @table",
    "SELECT (SELECT b FROM (VALUES (1), (2)) u(b)) FROM (VALUES (3)) t(a)",
    "SELECT (SELECT b FROM (VALUES (1), (2)) u(b) WHERE b < a) FROM (VALUES (3)) t(a)",
    "SET maxRowsInJoin=3; SELECT a, b FROM (VALUES (1), (2)) t(a), (VALUES (3), (4)) u(b)",
    "SET maxRowsInJoin=1; SELECT a FROM (VALUES (1), (2)) t(a), (VALUES (3), (4)) u(b) WHERE a = b",
    "SET maxRowsInWindow=1; SELECT SUM(a) OVER () FROM (VALUES (1), (2)) t(a)"};

constexpr const char* mistakes_in_both[] = {
    "SELECT * FROM system.nothing",
    "SELECT * FROM cluster('default', system.clusters)",
    "SELECT region FROM cluster('nowhere', @table)",
    "SELECT region FROM cluster('{nothing}', @table)",
    "SELECT region FROM cluster('{default', @table)",
    "SELECT region FROM cluster('default', @database, @table, region)",
    "SELECT region FROM cluster('default', @database, @table, nothing)",
    "SET skip_unavailable_shards='maybe'; SELECT region FROM cluster('default', @table)",
    "SET optimize_skip_unused_shards=2; SELECT region FROM cluster('default', @table)"};

}  // namespace

Step draw_mistaken_query(const std::string& broker, const ShadowState& shadow, Dice& dice) {
  const std::string& table =
      std::ranges::find(shadow.tables, cluster_of_node(broker), &ShadowState::Table::cluster)->name;
  QueryStep query{.at = broker, .database = std::string(database_of(table))};
  const bool is_multi_stage = dice.percent(50);
  const char* sql = dice.percent(30) ? dice.pick(mistakes_in_both)
                    : is_multi_stage ? dice.pick(multi_stage_mistakes)
                                     : dice.pick(single_stage_mistakes);
  query.sql = absl::StrReplaceAll(
      sql, {{"@table", spell_name(std::string(without_database(raw_table_name(table))))},
            {"@database", spell_name(query.database)}});
  if (is_multi_stage) {
    query.options["useMultistageEngine"] = "true";
  }
  return {.action = std::move(query),
          .expected = {.rows = Json(), .any_errors = true, .any_status = true}};
}

}  // namespace cuvee::sim
