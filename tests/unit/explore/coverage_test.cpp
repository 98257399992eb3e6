// These tests fail when the broker gains an endpoint, an option or a setting that no generator
// draws. docs/settings.md is the list of settings, and other tests hold the broker to that page.

#include <gmock/gmock.h>

#include <set>

#include "broker/base/file.h"
#include "broker/base/text.h"
#include "broker/service/endpoints.h"
#include "broker/sql/honoured_options.h"
#include "sim/check/record/tokens.h"
#include "sim/explore/generate.h"
#include "sim/federation/client.h"
#include "sim/kernel/simulation.h"

namespace cuvee::sim {
namespace {

using Names = std::set<std::string>;
using testing::IsEmpty;

/// What the first seeds' scenarios hold. All names but those of calls are in lower case.
struct Drawn {
  Names options;
  Names parameters;
  Names table_keys;
  Names logical_keys;
  Names broker_keys;
  Names calls;  ///< Such as "GET /health", of the requests that go to brokers.

  Drawn() {
    for (std::uint64_t seed = 0; seed < 2500; ++seed) {
      const Scenario scenario = generate_scenario(seed).scenario;
      add_names(scenario.config, broker_keys);
      for (const ClusterSpec& cluster : scenario.clusters) {
        add_names(cluster.config, broker_keys);
        for (const TableSpec& table : cluster.tables) {
          add_paths(table.table_config, "", table_keys);
        }
      }
      for (const Step& step : scenario.steps) {
        std::visit([this](const auto& action) { add(action); }, step.action);
      }
    }
  }

  static void add_names(const Settings& settings, Names& names) {
    for (const auto& [name, value] : settings) {
      names.insert(to_lower(name));
    }
  }

  static void add_paths(const Json& json, const std::string& path, Names& names) {
    names.insert(to_lower(path));
    for (auto entry = json.begin(); json.is_structured() && entry != json.end(); ++entry) {
      add_paths(*entry, json.is_array() ? path : path + (path.empty() ? "" : ".") + entry.key(),
                names);
    }
  }

  void add(const QueryStep& query) {
    add_names(query.options, options);
    if (query.sql.starts_with("SET ")) {
      const std::vector<check::SqlToken> tokens = check::split_sql(query.sql);
      for (std::size_t at = 0; tokens[at].is("SET"); at += 5) {
        options.insert(to_lower(tokens[at + 1].text));
      }
    }
    calls.insert("POST /query/sql");
  }

  void add(const HttpStep& request) {
    const std::vector<std::string> target = split(request.path, '?');
    for (const std::string& parameter : split(target.size() > 1 ? target[1] : "", '&')) {
      parameters.insert(to_lower(split(parameter, '=')[0]));
    }
    if (request.at.find("/broker") != std::string::npos) {
      calls.insert(request.method + " " + target[0]);
    } else if (request.path.starts_with("/tables") && !request.body.empty()) {
      add_paths(*parse_json(request.body), "", table_keys);
    } else if (request.path.starts_with("/logicalTables") && !request.body.empty()) {
      add_paths(*parse_json(request.body), "", logical_keys);
    }
  }

  void add(const auto& /*other*/) {}
};

const Drawn& drawn() {
  static const Drawn all;
  return all;
}

/// The names in a section of docs/settings.md that have one of the treatments.
Names listed_in(const std::string& section, const Names& treatments) {
  Names names;
  bool is_inside = false;
  for (const std::string& line : split(*read_whole_file("docs/settings.md", 1 << 20), '\n')) {
    is_inside = line.starts_with("## ") ? line == "## " + section : is_inside;
    const std::vector<std::string> cells = split(line, '|');
    if (is_inside && line.starts_with("| `") && treatments.contains(std::string(trim(cells[1])))) {
      const std::vector<std::string> pieces = split(cells[0], '`');
      for (std::size_t at = 1; at < pieces.size(); at += 2) {
        names.insert(pieces[at]);
      }
    }
  }
  EXPECT_FALSE(names.empty()) << section;
  return names;
}

/// A `*` at the end of a name stands for any rest.
Names missing(Names wanted, const Names& found) {
  std::erase_if(wanted, [&](const std::string& name) {
    const std::string start = to_lower(name.substr(0, name.find('*')));
    const auto next = found.lower_bound(start);
    return next != found.end() && (name.ends_with('*') ? next->starts_with(start) : *next == start);
  });
  return wanted;
}

TEST(Generators, DrawEachEndpointOfTheBroker) {
  Simulation simulation;
  const Clusters clusters(simulation.client(), *read_broker_config({{"pinot.cluster.name", "east"},
                                                                    {"pinot.zk.server", "zk"}}));
  const Endpoints endpoints(simulation.client(), clusters);
  ASSERT_FALSE(endpoints.router().routes().empty());
  for (const HttpRouter::Route& route : endpoints.router().routes()) {
    const auto is_its_call = [&](const std::string& call) {
      return std::ranges::equal(split(route.method + " " + route.pattern, '/'), split(call, '/'),
                                [](const std::string& wanted, const std::string& given) {
                                  return wanted.starts_with('{') ? given != "sql" : wanted == given;
                                });
    };
    EXPECT_TRUE(std::ranges::any_of(drawn().calls, is_its_call))
        << route.method << " " << route.pattern;
  }
}

TEST(Generators, DrawEachQueryOption) {
  Names options = listed_in("Query options", {"Honoured", "Refused", "No effect"});
  for (const std::string_view option : honoured_options) {
    options.emplace(option);
  }
  EXPECT_THAT(missing(options, drawn().options), IsEmpty());
}

TEST(Generators, DrawEachHonouredUrlParameter) {
  EXPECT_THAT(missing(listed_in("URL parameters", {"Honoured"}), drawn().parameters), IsEmpty());
}

TEST(Generators, DrawEachSettingOfATable) {
  const Names treatments = {"Honoured", "Refused"};
  EXPECT_THAT(missing(listed_in("Table configs", treatments), drawn().table_keys), IsEmpty());
  EXPECT_THAT(missing(listed_in("Logical table configs", treatments), drawn().logical_keys),
              IsEmpty());
}

TEST(Generators, DrawEachHonouredKeyOfABroker) {
  // A scenario names, places and connects its nodes itself.
  const Names wiring = {"pinot.cluster.name",           "pinot.zk.server",
                        "pinot.broker.startable.class", "pinot.remote.*",
                        "pinot.broker.hostname",        "pinot.set.instance.id.to.hostname",
                        "pinot.broker.client.*",        "pinot.broker.instance.id"};
  EXPECT_EQ(missing(listed_in("Broker and cluster keys", {"Honoured"}), drawn().broker_keys),
            wiring);
  EXPECT_TRUE(drawn().broker_keys.contains("user.timezone"));
}

}  // namespace
}  // namespace cuvee::sim
