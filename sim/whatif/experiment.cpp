#include "sim/whatif/experiment.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "broker/base/containers.h"
#include "broker/helix/table_name.h"
#include "sim/check/record/tokens.h"
#include "sim/faults/words.h"
#include "sim/federation/audit.h"
#include "sim/federation/changes.h"
#include "sim/federation/declarations.h"
#include "sim/format/references.h"
#include "sim/kernel/simulation.h"
#include "sim/scenario/runner.h"

namespace cuvee::sim {
namespace {

/// The pause between samples, so that a broker takes them in order and turns to the next replica
/// for each.
constexpr Duration sample_interval = 1ms;
/// Time for brokers to hear of what has just been written.
constexpr Duration settling_time = 2s;

Step count_of_table(const Scenario& scenario, std::string_view table, bool is_logical,
                    const std::string& at) {
  QueryStep query = scenario.defaults;
  query.sql = "SELECT COUNT(*) FROM " + check::quote_name(without_database(table));
  query.database = database_of(table) == default_database ? "" : database_of(table);
  query.at = at;
  query.options.erase("enableMultiClusterRouting");
  if (is_logical) {
    query.options["enableMultiClusterRouting"] = "true";
  }
  return {.action = std::move(query)};
}

std::vector<Step> counts_of_tables(const Scenario& scenario) {
  std::vector<Step> counts = transformed(scenario.logical_tables, [&](const auto& table) {
    return count_of_table(scenario, table.name, true, scenario.defaults.at);
  });
  for (const ClusterSpec& cluster : scenario.clusters) {
    if (scenario.logical_tables.empty() && cluster.brokers > 0) {
      for (const TableSpec& table : cluster.tables) {
        counts.push_back(count_of_table(scenario, raw_table_name(table.name), false,
                                        node_name(cluster.name, Role::broker)));
      }
    }
  }
  return counts;
}

std::vector<QueryStep> distinct_queries(const Roster& roster, const std::vector<Step>& steps) {
  const References nodes = references_to_nodes(roster, [&roster](const std::string& node) {
    return simulated_address(**roster.find(node), false);
  });
  std::vector<QueryStep> queries;
  std::set<std::tuple<std::string, std::string, std::string, Settings, Settings>> seen;
  for (const Step& step : steps) {
    // A query that refers to another query's id cannot be run on its own.
    const Result<Step> expanded = expand_references(step, nodes);
    const auto* query = expanded ? std::get_if<QueryStep>(&expanded->action) : nullptr;
    if (query != nullptr &&
        seen.emplace(query->sql, query->at, query->database, query->options, query->headers)
            .second) {
      queries.push_back(*query);
    }
  }
  return queries;
}

int most_replicas(const Scenario& scenario) {
  int most = 1;
  for (const ClusterSpec& cluster : scenario.clusters) {
    // Steps can add tables and replicas.
    most = std::max(most, scenario.steps.empty() ? 1 : cluster.servers);
    for (const TableSpec& table : cluster.tables) {
      most = std::max(most, table.replicas);
    }
  }
  return most;
}

Task<> ask_once(Federation& federation, QueryStep query, Sample& sample) {
  Runtime& client = federation.testbed().client();
  const Instant begin = client.now();
  const HttpResult reply = co_await send_query(federation, std::move(query), "whatif");
  sample = {answer_in(reply), client.now() - begin};
}

/// Sends every query, without waiting for the answers.
Task<> ask_all(Federation& federation, const Experiment& experiment, std::size_t moment,
               Scope& asking, std::vector<Samples>& answers) {
  for (std::size_t query = 0; query < answers.size(); ++query) {
    answers[query][moment].resize(most_replicas(experiment.scenario));
    for (Sample& each : answers[query][moment]) {
      asking.spawn(ask_once(federation, experiment.queries[query], each));
      std::ignore = co_await federation.testbed().client().sleep(sample_interval);
    }
  }
}

Task<Read<>> set_up(Federation& federation, const Scenario& scenario) {
  Audit audit(federation, scenario);
  if (const Status started = co_await federation.start(); !started) {
    co_return Mistake{{scenario.file}, "the federation did not start: " + started.error().message};
  }
  Runner runner(federation, nullptr);
  for (const Step& step : scenario.steps) {
    if (const StepResult result = co_await runner.run(step); !result.problems.empty()) {
      co_return Mistake{step.place, "this step failed: " + result.problems.front().summary};
    }
  }
  co_await runner.await_all();
  // The quotas are lifted, since samples come faster than a dashboard's queries would.
  for (ZnodeWrite& lift : audit.checker().quota_lifts()) {
    std::ignore = co_await write_znode(federation, {lift.cluster, lift.path, std::move(lift.data)});
  }
  std::ignore = co_await federation.testbed().client().sleep(settling_time);
  co_return {};
}

Task<Read<>> play(Federation& federation, const Experiment& experiment, std::optional<Fault> fault,
                  std::vector<Samples>& answers) {
  Runtime& client = federation.testbed().client();
  CUVEE_CO_TRY(co_await set_up(federation, experiment.scenario));
  // A dashboard's connections are open when the outage begins.
  Scope asking(client);
  co_await ask_all(federation, experiment, 0, asking, answers);
  co_await asking.join();
  if (fault) {
    if (const Status applied = co_await federation.apply(*fault); !applied) {
      co_return Mistake{{experiment.scenario.file}, applied.error().message};
    }
  }
  const Instant late = client.now() + experiment.late;
  co_await ask_all(federation, experiment, 0, asking, answers);
  std::ignore = co_await client.sleep_until(late);
  co_await ask_all(federation, experiment, 1, asking, answers);
  co_await asking.join();
  co_return {};
}

}  // namespace

Experiment experiment_of(Scenario scenario) {
  Experiment experiment{.queries = distinct_queries(roster_of(scenario), scenario.steps)};
  if (experiment.queries.empty()) {
    experiment.queries = distinct_queries(roster_of(scenario), counts_of_tables(scenario));
  }
  scenario.steps.erase(
      std::ranges::find_if(scenario.steps,
                           [](const Step& step) {
                             return std::holds_alternative<QueryStep>(step.action) ||
                                    std::holds_alternative<FaultStep>(step.action);
                           }),
      scenario.steps.end());
  std::erase_if(scenario.steps,
                [](const Step& step) { return std::holds_alternative<LogStep>(step.action); });
  scenario.faults.clear();
  scenario.network.jitter_percent = 0;

  Duration session_timeout = BrokerConfig().session_timeout;
  Settings zookeepers;
  for (const ClusterSpec& cluster : scenario.clusters) {
    zookeepers[cluster.name] = "zk:2181";
  }
  for (const ClusterSpec& cluster : scenario.clusters) {
    // A config that is refused is reported when the federation is built.
    if (const auto config = declare_broker(scenario, cluster, {"broker", 1}, zookeepers)) {
      session_timeout = std::max(session_timeout, config->session_timeout);
    }
  }
  experiment.late = session_timeout + recovery_time;
  experiment.scenario = std::move(scenario);
  return experiment;
}

Read<std::vector<Samples>> simulate_outage(const Experiment& experiment, Policy policy,
                                           const std::optional<Fault>& fault) {
  Scenario scenario = experiment.scenario;
  scenario.broker = policy;
  Simulation simulation(scenario.seed, scenario.start_time.value_or(default_start_time));
  CUVEE_ASSIGN(const auto federation, Federation::create(simulation, scenario));
  std::vector<Samples> answers(experiment.queries.size());
  const std::optional<Read<>> played =
      simulation.try_run(play(*federation, experiment, fault, answers), duration_max);
  CUVEE_TRY(played.value_or(Mistake{{scenario.file}, "its steps or its queries do not end"}));
  return answers;
}

}  // namespace cuvee::sim
