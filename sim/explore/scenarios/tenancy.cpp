#include "sim/explore/scenarios/tenancy.h"

#include <fmt/format.h>

#include "broker/helix/instance.h"
#include "sim/explore/queries/query_steps.h"
#include "sim/explore/scenarios/changes.h"
#include "sim/federation/placement.h"

namespace cuvee::sim {
namespace {

class TenancyScene {
 public:
  TenancyScene(const SceneScript& script, const ShadowState& shadow, QueryBook& book, Dice& dice)
      : script_(script), shadow_(shadow), book_(book), dice_(dice) {}

  void write() {
    const int roll = dice_.between(0, 99);
    if (roll < 12) {
      write_retagging();
    } else if (roll < 18 && script_.add_fault && !serving_.empty()) {
      write_unheard_cancel();
    } else if (roll < 55) {
      write_cancels();
    } else if (roll < 88) {
      write_rate_quota();
    } else if (roll < 97) {
      write_storage_quota();
    } else {
      call("DELETE", fmt::format("/databases/{}?dryRun={}", database_, dice_.percent(50)));
    }
  }

 private:
  [[nodiscard]] const std::string& cluster() const {
    return (*shadow_.roster.find(broker_))->cluster;
  }
  [[nodiscard]] std::string controller() const { return node_name(cluster(), Role::controller); }

  std::string draw_database() {
    return std::string(shadow_.tables.empty() ? default_database
                                              : database_of(dice_.pick(shadow_.tables).name));
  }

  /// An empty rate lifts it.
  void set_database_rate(const std::string& rate) {
    call("POST", fmt::format("/databases/{}/quotas?maxQueriesPerSecond={}", database_, rate));
  }

  void call(std::string method, std::string path, std::string body = {}) {
    script_.add(HttpStep{.method = std::move(method),
                         .path = std::move(path),
                         .at = controller(),
                         .database = database_,
                         .body = std::move(body)},
                false);
  }

  void maybe_add_fault() {
    if (script_.add_fault && dice_.percent(30)) {
      script_.add_fault();
    }
  }

  std::string client_id() { return dice_.one_of({"job", "job", "job", "job2", "JOB"}); }

  /// Once the long delay ends, requests take the most that the jitter allows, and cancels may not.
  void hold_requests_back() {
    Fault delay{.kind = FaultKind::delay,
                .target = broker_,
                .peer = group_name(dice_.pick(serving_), Role::server),
                .amount = 1ms,
                .jitter = 3s,
                .duration = 8s};
    script_.add(FaultStep{delay}, false);
    delay.amount = 10s;
    delay.duration = 20ms;
    script_.add(FaultStep{delay}, false);
  }

  void write_cancels() {
    const Duration slowness = dice_.span(200ms, 8s);
    for (const std::string& name : serving_) {
      if (dice_.percent(75)) {
        script_.add(FaultStep{{.kind = FaultKind::slow,
                               .target = group_name(name, Role::server),
                               .amount = slowness,
                               .duration = 2s}},
                    false);
      }
    }
    if (script_.add_fault && !serving_.empty() && dice_.percent(25)) {
      hold_requests_back();
    }
    std::string name;
    for (int queries = dice_.between(1, 4); queries > 0; --queries) {
      const std::string& broker = queries == 1 ? broker_ : dice_.pick(brokers_);
      QueryStep query = draw_query_step(broker, shadow_, book_, dice_);
      query.at = broker;
      query.options["clientQueryId"] = client_id();
      name = script_.add(std::move(query), true);
    }
    for (int cancels = dice_.between(1, 2); cancels > 0; --cancels) {
      if (dice_.percent(60)) {
        script_.add(WaitStep{dice_.span(1ms, 2s)}, false);
      }
      maybe_add_fault();
      if (dice_.percent(50)) {
        script_.add(draw_listing(), false);
      }
      HttpStep cancel = draw_cancel(name);
      script_.add(std::move(cancel), dice_.percent(40));
    }
  }

  /// The broker loses the servers while they work on a query, and finds them again before they are
  /// done.
  void write_unheard_cancel() {
    const std::string servers = group_name(dice_.pick(serving_), Role::server);
    script_.add(
        FaultStep{{.kind = FaultKind::slow, .target = servers, .amount = 25s, .duration = 2s}},
        false);
    QueryStep query = draw_query_step(broker_, shadow_, book_, dice_);
    query.at = broker_;
    query.options["clientQueryId"] = "job";
    query.options["timeoutMs"] = "30000";
    script_.add(std::move(query), true);
    script_.add(WaitStep{1s}, false);
    script_.add(FaultStep{{.kind = dice_.one_of({FaultKind::partition, FaultKind::refuse}),
                           .target = broker_,
                           .peer = servers,
                           .duration = dice_.span(1s, 14s)}},
                false);
    script_.add(HttpStep{.method = "DELETE", .path = "/queryClient/job", .at = broker_}, false);
  }

  HttpStep draw_listing() {
    HttpStep listing{.method = "GET", .path = dice_.percent(85) ? "/queries" : "/metrics"};
    listing.at = listing.path == "/queries" && dice_.percent(40) ? controller() : broker_;
    listing.database = dice_.percent(30) ? draw_database() : "";
    return listing;
  }

  HttpStep draw_cancel(const std::string& query) {
    HttpStep cancel{.method = "DELETE", .at = controller()};
    // Under faults, or without a password, a query may never begin, and then it has no id.
    if (!script_.add_fault && !overrides(shadow_.scenario, "access.control.class") &&
        dice_.percent(40)) {
      cancel.path = fmt::format("/query/${{{0}.broker}}/${{{0}.id}}?verbose=true", query);
      if (dice_.percent(40)) {
        cancel.at = broker_;
        cancel.path = fmt::format("/query/${{{}.id}}", query);
      }
    } else if (dice_.percent(15)) {
      cancel.at = broker_;
      cancel.path = "/query/" + client_id() + "?client=true";
    } else {
      cancel.at = dice_.percent(30) ? broker_ : cancel.at;
      cancel.path = dice_.one_of<std::string>({"/queryClient/", "/clientQuery/"});
      cancel.path += client_id();
      cancel.path += dice_.percent(15) ? "?timeoutMs=200" : "";
    }
    if (dice_.percent(40)) {
      cancel.database = dice_.percent(70) ? database_ : "nowhere";
    }
    return cancel;
  }

  /// Gives a query that counts against it.
  QueryStep set_table_rate(const std::string& path, const std::string& table, Json config,
                           const std::string& rate) {
    config["quota"] = {{"maxQueriesPerSecond", rate}};
    database_ = database_of(table);
    call("PUT", path + table, dump_json(config));
    return {.sql = fmt::format(R"({}SELECT COUNT(*) FROM "{}")",
                               dice_.percent(30) ? "SET useMultistageEngine=true; " : "",
                               without_database(table)),
            .at = broker_,
            .database = database_,
            .model = fmt::format(R"(SELECT COUNT(*) FROM "{}")", without_database(table))};
  }

  void write_rate_quota() {
    const std::string rate = dice_.one_of({"0.2", "1", "2.5", "5"});
    QueryStep query = draw_query_step(broker_, shadow_, book_, dice_);
    const ShadowState::Table* table =
        shadow_.tables.empty() ? nullptr : &dice_.pick(shadow_.tables);
    const ShadowState::Logical* logical =
        shadow_.logical_tables.empty() ? nullptr : &dice_.pick(shadow_.logical_tables);
    if (table != nullptr && table->config.is_object() && dice_.percent(35) &&
        table->cluster == cluster()) {
      query = set_table_rate("/tables/", table->name, table->config, rate);
    } else if (logical != nullptr && !logical->members.empty() && dice_.percent(35)) {
      const auto config =
          draw_logical_config(logical->name, logical->members, cluster(), shadow_, dice_);
      query = set_table_rate("/logicalTables/", logical->name, config.to_json(), rate);
      query.options["enableMultiClusterRouting"] = dice_.percent(80) ? "true" : "false";
    } else if (dice_.percent(20)) {
      call("POST", "/applicationQuotas/reports?maxQueriesPerSecond=" + rate);
      query.options["applicationName"] = "reports";
    } else {
      set_database_rate(rate);
    }
    script_.add(WaitStep{dice_.span(500ms, 6s)}, false);
    maybe_add_fault();
    for (int queries = dice_.between(3, 9); queries > 0; --queries) {
      script_.add(query, dice_.percent(30));
      if (dice_.percent(20)) {
        script_.add(WaitStep{dice_.span(10ms, 2s)}, false);
      }
    }
    if (dice_.percent(70)) {
      set_database_rate("");
    }
  }

  /// The broker gains a tenant, and may lose its first one for a while. A table may move there.
  void write_retagging() {
    const std::string id =
        instance_id(InstanceType::broker, simulated_address(**shadow_.roster.find(broker_), false));
    const auto retag = [&](std::string_view tags) {
      call("PUT", fmt::format("/instances/{}/updateTags?tags={}&updateBrokerResource={}", id, tags,
                              dice_.percent(60)));
      maybe_add_fault();
      QueryStep query = draw_query_step(broker_, shadow_, book_, dice_);
      query.at = broker_;
      script_.add(std::move(query), dice_.percent(30));
    };
    if (dice_.percent(40)) {
      retag("Gold_BROKER");
    }
    retag("DefaultTenant_BROKER,Gold_BROKER");
    const ShadowState::Table* table =
        shadow_.tables.empty() ? nullptr : &dice_.pick(shadow_.tables);
    if (table != nullptr && table->config.is_object() && table->cluster == cluster()) {
      Json config = table->config;
      config["tenants"]["broker"] = "Gold";
      database_ = database_of(table->name);
      call("PUT", "/tables/" + table->name, dump_json(config));
    }
  }

  void write_storage_quota() {
    call("POST", fmt::format("/databases/{}/quotas?storage={}", database_,
                             dice_.one_of({"1B", "4K", "16K", ""})));
  }

  const SceneScript& script_;
  const ShadowState& shadow_;
  QueryBook& book_;
  Dice& dice_;
  std::vector<std::string> serving_ = shadow_.clusters_with_servers();
  std::vector<std::string> brokers_ = shadow_.nodes(Role::broker);
  std::string broker_ = dice_.pick(brokers_);
  std::string database_ = draw_database();
};

}  // namespace

void write_tenancy_scene(const SceneScript& script, const ShadowState& shadow, QueryBook& book,
                         Dice& dice) {
  TenancyScene(script, shadow, book, dice).write();
}

}  // namespace cuvee::sim
