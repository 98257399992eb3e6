#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "broker/wire/broker_response.h"
#include "sim/explore/dice.h"
#include "sim/federation/client.h"
#include "sim/kernel/simulation.h"
#include "tests/support/property.h"

namespace cuvee::sim {
namespace {

using NumberRows = std::multiset<std::vector<std::int64_t>>;

/// The table `t` over a list of shards, with each row in the shard that owns its key.
class ShardedWorld {
 public:
  struct Row {
    std::int64_t serial = 0;
    std::int64_t a = 0;
    std::int64_t b = 0;
    std::size_t shard = 0;
  };

  explicit ShardedWorld(Dice& dice) {
    std::vector<std::size_t> slots;  // The shard of each remainder.
    std::vector<std::string> list;
    for (int count = dice.between(1, 4); count > 0; --count) {
      const int weight = dice.one_of({1, 1, 2, 3, 7});
      slots.insert(slots.end(), weight, list.size());
      list.push_back(fmt::format("c{}:{}", count, weight));
      shards.push_back({.name = fmt::format("c{}", count)});
      shards.back().servers = dice.between(1, 3);
    }
    const int kind = dice.between(0, 2);
    key = kind == 0 ? "a" : kind == 1 ? "a / 3" : "a % 1000 - b";
    for (int serial = dice.between(1, 25); serial > 0; --serial) {
      const std::int64_t a =
          dice.percent(10) ? dice.one_of({INT64_MIN + 1, INT64_MAX}) : dice.between(-20, 20);
      const std::int64_t b = dice.between(-3, 3);
      const std::int64_t value = kind == 0 ? a : kind == 1 ? a / 3 : a % 1000 - b;
      // Counting down from -1 goes round the slots from the last.
      const std::size_t slot = value >= 0 ? value % std::ssize(slots)
                                          : slots.size() - 1 - -(value + 1) % std::ssize(slots);
      rows.push_back({serial, a, b, slots[slot]});
    }
    for (std::size_t shard = 0; shard < shards.size(); ++shard) {
      add_table(shard, dice);
    }
    // The broker's cluster is the last shard, so that the list's order is not the federation's.
    scenario_.clusters = {shards.rbegin(), shards.rend()};
    scenario_.config["cuvee.remote_servers.world"] = fmt::to_string(fmt::join(list, ","));
    auto made = Federation::create(simulation_, scenario_);
    RC_ASSERT(made.has_value() && simulation_.run((*made)->start()).has_value());
    federation_ = *std::move(made);
  }

  /// Each row as `serial` and `_shard_num`.
  NumberRows ask(const std::string& from, Settings options) {
    const QueryStep query{.sql = fmt::format("SELECT serial, _shard_num FROM {} LIMIT 1000", from),
                          .options = std::move(options)};
    RC_LOG() << query.sql << "\n";
    const auto reply = simulation_.run(send_query(*federation_, query, "tag"));
    RC_ASSERT(reply.has_value());
    RC_LOG() << reply->body.substr(0, 400) << "\n";
    const Result<BrokerResponse> response = parse_broker_response(reply->body);
    RC_ASSERT(response.has_value() && response->rows && !response->is_partial());
    servers_queried = response->statistics.servers_queried;
    NumberRows answer;
    for (std::size_t row = 0; row < response->rows->row_count(); ++row) {
      answer.insert(
          {response->rows->columns[0].integer(row), response->rows->columns[1].integer(row)});
    }
    return answer;
  }

  std::vector<ClusterSpec> shards;
  std::vector<Row> rows;
  std::string key;
  std::int64_t servers_queried = 0;  ///< By the last query.

 private:
  void add_table(std::size_t shard, Dice& dice) {
    TableSpec table{.name = "t_OFFLINE", .schema = {.name = "t"}};
    for (const auto& [name, member] :
         {std::pair("serial", &Row::serial), std::pair("a", &Row::a), std::pair("b", &Row::b)}) {
      Column column(Type::int64);
      for (const Row& row : rows) {
        if (row.shard == shard) {
          column.append_integer(row.*member);
        }
      }
      table.schema.fields.push_back({.name = name, .type = Type::int64});
      table.rows.add(name, std::move(column));
    }
    table.replicas = dice.between(1, shards[shard].servers);
    table.segments = std::clamp<int>(table.rows.row_count(), 1, dice.between(1, 4));
    shards[shard].tables.push_back(std::move(table));
  }

  Scenario scenario_;
  Simulation simulation_;
  std::unique_ptr<Federation> federation_;
};

TEST(ClusterFunctions, ClusterCountsEachRowOnceAndClusterAllReplicasOnceAReplica) {
  check_property(
      [] {
        Dice dice{Random(any_seed())};
        ShardedWorld world(dice);
        NumberRows once;
        for (const auto& row : world.rows) {
          once.insert({row.serial, static_cast<std::int64_t>(row.shard + 1)});
        }
        for (const char* is_multi_stage : {"false", "true"}) {
          const Settings options = {{"useMultistageEngine", is_multi_stage}};
          RC_ASSERT(world.ask("cluster('world', default.t)", options) == once);

          const NumberRows copies = world.ask("clusterAllReplicas('world', default.t)", options);
          RC_ASSERT(std::set(copies.begin(), copies.end()).size() == copies.size());
          std::vector<std::set<std::int64_t>> numbers(world.shards.size());
          for (const auto& row : world.rows) {
            int count = 0;
            for (const auto& copy : copies) {
              if (copy[0] == row.serial) {
                ++count;
                numbers[row.shard].insert(copy[1]);
              }
            }
            RC_ASSERT(count == world.shards[row.shard].tables[0].replicas);
          }
          // The servers are numbered from 1, shard after shard.
          std::int64_t next = 1;
          for (const std::set<std::int64_t>& of_shard : numbers) {
            for (const std::int64_t number : of_shard) {
              RC_ASSERT(number == next++);
            }
          }
        }
      },
      25);
}

TEST(ClusterFunctions, SkippingShardsChangesNoAnswerWhenTheDataObeysTheKey) {
  int spared = 0;
  int negative_matches = 0;
  check_property(
      [&] {
        Dice dice{Random(any_seed())};
        ShardedWorld world(dice);
        for (int round = 0; round < 6; ++round) {
          const ShardedWorld::Row& one = dice.pick(world.rows);
          const ShardedWorld::Row& other = dice.pick(world.rows);
          const std::string filter = fmt::format(
              fmt::runtime(dice.one_of(
                  {"a = {0} AND b = {1}", "{0} = a", "a IN ({0}, {2}) AND b IN ({1}, {3})",
                   "(a = {0} AND b = {1}) OR (a = {2} AND b = {3})", "a = {0} OR b = {3}",
                   "a IN ({0}, {2}, 0) AND a IN ({0}, 1) AND b = {1}",
                   "NOT (a <> {0}) AND b = {1}"})),
              one.a, one.b, other.a, other.b);
          const std::string from =
              fmt::format("{}('world', default, t, {}) WHERE {}",
                          dice.one_of({"cluster", "clusterAllReplicas"}), world.key, filter);
          Settings options = {{"useMultistageEngine", dice.one_of({"false", "true"})},
                              {"useFixedReplica", "true"}};
          const NumberRows whole = world.ask(from, options);
          const std::int64_t all_servers = world.servers_queried;
          RC_ASSERT(!whole.empty());
          options["optimize_skip_unused_shards"] = "1";
          RC_ASSERT(world.ask(from, options) == whole);
          spared += world.servers_queried < all_servers ? 1 : 0;
          negative_matches += world.servers_queried < all_servers && one.a < -2 ? 1 : 0;
        }
      },
      30);
  EXPECT_GT(spared, 20) << "asking every shard would pass too";
  EXPECT_GT(negative_matches, 5);
}

}  // namespace
}  // namespace cuvee::sim
