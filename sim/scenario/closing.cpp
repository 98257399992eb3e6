#include "sim/scenario/closing.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>

#include "sim/federation/changes.h"

namespace cuvee::sim {
namespace {

/// Time for the last cancels and closes to arrive, over links with no fault on them.
constexpr Duration rest_time_max = 30s;

constexpr std::size_t questions_at_once_max = 64;

/// Sends queries from the queue until it is empty.
Task<> ask_after_recovery(Runner& runner, std::deque<RecoveryQuery>& questions) {
  while (!questions.empty()) {
    auto [broker, question] = std::move(questions.front());
    questions.pop_front();
    Settings headers;
    if (!question.authorization.empty()) {
      headers["Authorization"] = question.authorization;
    }
    // The checker judges the answer, so the step expects nothing.
    std::ignore = co_await runner.run({.action = QueryStep{.sql = std::move(question.sql),
                                                           .at = std::move(broker),
                                                           .database = std::move(question.database),
                                                           .options = std::move(question.options),
                                                           .headers = std::move(headers),
                                                           .model = std::move(question.model)},
                                       .expected = {.any_errors = true}});
  }
}

std::vector<Leftover> work_still_running(Federation& federation) {
  std::vector<Leftover> running;
  for (const Roster::Member& member : federation.roster().members()) {
    if (const Broker* broker = federation.broker(member.name)) {
      running.push_back({member.name, "running queries", broker->running_queries()});
    } else if (const fakes::Server* server = federation.server(member.name)) {
      running.push_back({member.name, "running requests", server->running_requests().size()});
    }
  }
  return running;
}

std::vector<Leftover> remains_after_stop(Federation& federation) {
  Testbed& testbed = federation.testbed();
  std::vector<Leftover> remains = {{"client", "tasks", testbed.client().task_count()},
                                   {"the simulation", "timers", testbed.world().events().size()}};
  for (const auto& [name, cluster] : federation.clusters()) {
    remains.push_back({name + "/zk", "watches", cluster.ensemble.watch_count()});
    remains.push_back({name + "/zk", "connections", cluster.ensemble.connection_count()});
  }
  for (const Connection& connection : testbed.links().open_connections()) {
    remains.push_back({connection.caller, fmt::format("connections to {}", connection.callee), 1});
  }
  return remains;
}

/// Runs the world until `find` reports no leftovers or the time is up, and gives its last report.
std::vector<Leftover> left_at_rest(Federation& federation,
                                   std::vector<Leftover> (*find)(Federation&), Duration limit) {
  constexpr Duration interval = 100ms;
  std::vector<Leftover> left = find(federation);
  for (Duration waited{0}; waited < limit && std::ranges::any_of(left, &Leftover::count);
       waited += interval) {
    federation.testbed().run_for(interval);
    left = find(federation);
  }
  return left;
}

}  // namespace

Task<> check_recovery(Federation& federation, Runner& runner, Checker& checker) {
  Runtime& client = federation.testbed().client();
  // A node that cannot start again logs that, and the recovery queries then fail.
  std::ignore = co_await federation.apply({.kind = FaultKind::heal});
  if (!co_await client.sleep(recovery_time)) {
    co_return;
  }
  for (ZnodeWrite& lift : checker.quota_lifts()) {
    std::ignore = co_await write_znode(federation, {lift.cluster, lift.path, std::move(lift.data)});
  }
  std::map<std::string, std::deque<RecoveryQuery>> by_broker;
  for (RecoveryQuery& question : checker.begin_recovery()) {
    by_broker[question.broker].push_back(std::move(question));
  }
  Scope asking(client);
  for (auto& [broker, questions] : by_broker) {
    const std::size_t at_once = std::min({questions.size(), questions_at_once_max,
                                          federation.broker_config(broker).running_queries_max});
    for (std::size_t asker = 0; asker < at_once; ++asker) {
      asking.spawn(ask_after_recovery(runner, questions));
    }
  }
  co_await asking.join();
}

bool check_for_leaks(Federation& federation, Checker& checker, Duration limit) {
  checker.on_idle(
      left_at_rest(federation, work_still_running, rest_time_max + checker.abandoned_time()));
  if (!federation.testbed().try_run(federation.stop(), limit)) {
    return false;
  }
  checker.on_stopped(left_at_rest(federation, remains_after_stop, rest_time_max));
  return true;
}

}  // namespace cuvee::sim
