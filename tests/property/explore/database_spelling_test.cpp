#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "broker/base/text.h"
#include "broker/wire/broker_response.h"
#include "sim/explore/dice.h"
#include "sim/federation/client.h"
#include "sim/kernel/simulation.h"
#include "tests/support/property.h"

namespace cuvee::sim {
namespace {

/// The one row of each table is its database's place here. `Shop` has only one of the tables.
constexpr std::array<std::string_view, 4> tenant_databases = {"default", "shop", "lab", "Shop"};

Scenario scenario_of_tenants() {
  Scenario scenario{.clusters = {{.name = "main"}}};
  for (std::size_t place = 0; place < tenant_databases.size(); ++place) {
    const std::string prefix = place == 0 ? "" : fmt::format("{}.", tenant_databases.at(place));
    Batch rows;
    rows.add("n", Column::of_integers(Type::int64, {static_cast<std::int64_t>(place)}));
    scenario.clusters[0].tables.push_back(
        {.name = prefix + "orders_OFFLINE",
         .schema = {.name = prefix + "orders", .fields = {{.name = "n", .type = Type::int64}}},
         .rows = std::move(rows)});
    if (prefix != "Shop.") {
      scenario.logical_tables.push_back({prefix + "world", {{prefix + "orders"}}});
    }
  }
  return scenario;
}

std::string recase(std::string word, Dice& dice) {
  const int way = dice.between(0, 9);
  if (way < 2) {
    return way == 0 ? to_upper(word) : to_lower(word);
  }
  return way == 2 ? to_upper(word.substr(0, 1)) + word.substr(1) : word;
}

/// A request, and every database that it names.
struct Spelling {
  QueryStep query;
  std::vector<std::string> named;
};

Spelling draw_spelling(Dice& dice) {
  Spelling spelling;
  const std::string favourite(dice.pick(tenant_databases));
  const auto database = [&] {
    const std::string name = dice.percent(70) ? favourite
                             : dice.percent(75)
                                 ? std::string(dice.pick(tenant_databases))
                                 : dice.one_of<std::string>({"shop.lab", "lab.", ".", "sho"});
    return spelling.named.emplace_back(recase(name, dice));
  };
  const auto quoted = [&](const std::string& name) {
    const std::string quote = dice.one_of({"", "\"", "\"", "`"});
    return quote + name + quote;
  };
  QueryStep& query = spelling.query;
  if (dice.percent(50)) {
    query.database = database();
  }
  if (dice.percent(20)) {
    query.sql = fmt::format("SET database='{}'; ", database());
  } else if (dice.percent(15)) {
    query.options["database"] = database();
  }
  if (dice.percent(40)) {
    query.options["useMultistageEngine"] = "true";
  }
  std::string table = recase(dice.one_of({"orders", "world", "orders_OFFLINE"}), dice);
  const int prefixes = dice.one_of({0, 0, 1, 1, 1, 2});
  const bool is_one_word = dice.percent(25);
  table = is_one_word ? table : quoted(table);
  for (int count = 0; count < prefixes; ++count) {
    table = fmt::format("{}.{}", is_one_word ? database() : quoted(database()), table);
  }
  query.sql += "SELECT n FROM " + (is_one_word ? quoted(table) : table);
  return spelling;
}

bool may_read(const Spelling& spelling, std::string_view database) {
  if (spelling.named.empty()) {
    return database == "default";
  }
  const auto is_it = [&](const std::string& name) { return equals_ignoring_case(name, database); };
  // A header that is the very name of a database means that one, and no namesake in another case.
  const std::string& header = spelling.query.database;
  return std::ranges::all_of(spelling.named, is_it) &&
         (header == database || std::ranges::count(tenant_databases, header) == 0);
}

TEST(Databases, NoSpellingOfHeaderPrefixCaseOrQuotingReadsAnotherDatabase) {
  const Scenario scenario = scenario_of_tenants();
  Simulation simulation;
  const auto federation = Federation::create(simulation, scenario);
  ASSERT_TRUE(federation.has_value() && simulation.run((*federation)->start()).has_value());
  std::array<int, tenant_databases.size()> reads{};
  check_property(
      [&] {
        Dice dice{Random(any_seed())};
        const Spelling spelling = draw_spelling(dice);
        RC_LOG() << spelling.query.sql << ", with the header '" << spelling.query.database << "'";
        const auto reply = simulation.run(send_query(**federation, spelling.query, "tag"));
        RC_ASSERT(reply.has_value());
        const Result<BrokerResponse> response = parse_broker_response(reply->body);
        RC_ASSERT(response.has_value());
        if (!response->rows) {
          RC_ASSERT(!response->errors.empty());
          return;
        }
        RC_ASSERT(response->rows->row_count() == 1U);
        const std::int64_t place = response->rows->columns[0].value(0).as_integer();
        RC_ASSERT(may_read(spelling, tenant_databases.at(place)));
        ++reads.at(place);
      },
      1000);
  EXPECT_GT(std::ranges::min(reads), 10) << "refusing every query would pass too";
}

}  // namespace
}  // namespace cuvee::sim
