#include "broker/service/broker.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "broker/helix/participant.h"
#include "broker/service/endpoints.h"

namespace cuvee {
namespace {

/// After this long the broker serves unregistered, and goes on trying to register.
constexpr Duration registration_wait_max = 5s;
constexpr Duration slow_start_warning = 5s;
constexpr Duration drain_time_max = 30s;

EngineSettings engine_settings(const BrokerConfig& config, const std::string& id) {
  return {
      .link = {.broker_id = id,
               .in_flight_max = config.server_requests_max,
               .reply_size_max = config.reply_size_max},
      .plan = {.default_limit = config.default_limit,
               .limit_max = config.response_limit,
               .null_handling = config.null_handling,
               .limits = {static_cast<std::size_t>(config.join_rows_max),
                          static_cast<std::size_t>(config.window_rows_max), config.query_bytes_max},
               .zone = config.zone},
      .defaults = config.query_defaults,
      .assignment = {config.tags},
      .name_case = config.case_insensitive ? NameCase::ignored : NameCase::exact,
      .timeout = config.timeout,
      .retries = config.retries,
      .running_queries_max = config.running_queries_max,
      .takes_cancels = config.takes_cancels,
      .cancels_one_duplicate = config.cancels_one_duplicate,
      .multi_stage = config.multi_stage,
      .shards = config.shards};
}

/// A connection that waits for an answer is never dropped, so queries could take them all.
void leave_room_for_cancels(BrokerConfig& config) {
  constexpr std::size_t spare_connections = 8;
  const std::size_t connections = config.port.connections_max;
  const std::size_t room = connections - std::min(spare_connections, connections / 2);
  if (config.running_queries_max > room) {
    config.running_queries_max = room;
    config.warnings.push_back(
        fmt::format("With {} connections, at most {} queries run at once", connections, room));
  }
}

class BrokerProgram final : public Broker {
 public:
  BrokerProgram(Runtime& runtime, BrokerConfig config, const HandlerWrapper& wrap)
      : runtime_(runtime),
        config_(std::move(config)),
        address_(config_.address),
        clusters_(runtime, config_),
        endpoints_(runtime, clusters_),
        handler_(wrap ? wrap(own_handler()) : own_handler()),
        tasks_(runtime) {}

  Status start() override {
    for (const Address& listener : config_.listeners) {
      const HttpServerSettings settings{.port = config_.port, .cancel_on_hang_up = true};
      CUVEE_TRY(servers_.emplace_back(runtime_, handler_, settings).listen(listener));
    }
    take_identity();
    tasks_.spawn(become_ready());
    return {};
  }

  [[nodiscard]] bool is_ready() const override { return has_started_ && !is_draining_; }

  Task<> drain() override {
    is_draining_ = true;
    const bool is_multi_cluster = engine_ && config_.is_multi_cluster;
    if (is_multi_cluster) {
      runtime_.log(LogLevel::info, "[multi-cluster] Shutting down multi-cluster broker");
    }
    endpoints_.begin_shutdown();
    co_await tasks_.stop();
    if (endpoints_.is_open() && config_.shutdown_delay > Duration{}) {
      co_await serve_while_leaving();
    }
    runtime_.log(LogLevel::info, fmt::format("Draining {} queries", running_queries()));
    const Instant deadline = runtime_.now() + drain_time_max;
    endpoints_.close();
    // Running queries have their snapshots, so the sessions can end before them.
    participant_.reset();
    co_await clusters_.close();
    // The port stays open meanwhile, so that /health can say why new queries are turned away.
    while (running_queries() > 0 && co_await engine_->ended().wait(deadline) == Wake::notified) {
    }
    for (HttpServer& server : servers_) {
      co_await server.drain(deadline);
    }
    if (is_multi_cluster) {
      runtime_.log(LogLevel::info, "[multi-cluster] Multi-cluster broker shut down successfully");
    }
  }

  [[nodiscard]] const std::string& id() const override { return id_; }
  [[nodiscard]] const Address& address() const override { return address_; }
  [[nodiscard]] const std::optional<Error>& failure() const override { return failure_; }
  [[nodiscard]] std::size_t running_queries() const override {
    return engine_ ? engine_->running_queries() : 0;
  }

  std::optional<Replicas> replicas(std::string_view cluster, std::string_view table,
                                   const Segments& only) override {
    FederationView federation = clusters_.view();
    federation.remotes.push_back(federation.local);
    const auto view = std::ranges::find(federation.remotes, cluster, &ClusterView::name);
    if (view == federation.remotes.end() || !view->is_available) {
      return std::nullopt;
    }
    const TableSnapshotPtr found = view->snapshot->tables.find(table);
    if (!found) {
      return std::nullopt;
    }
    const TableRoutesPtr routes = view->cache->routes(view->snapshot, found);
    Replicas servers;
    for (const RouteUnit& unit : routes->units) {
      for (const std::string& segment : unit.segments) {
        if (!only.empty() && !only.contains(segment)) {
          continue;
        }
        for (const std::size_t server : unit.servers) {
          servers[segment].push_back(routes->servers[server].id);
        }
        std::ranges::sort(servers[segment]);
      }
    }
    return servers;
  }

  [[nodiscard]] std::string cluster_at(const Address& address) const override {
    FederationView federation = clusters_.view();
    federation.remotes.push_back(federation.local);
    for (const ClusterView& cluster : federation.remotes) {
      for (const auto& [id, instance] : cluster.snapshot->instances.all()) {
        if (instance->address.host == address.host &&
            (instance->address.port == address.port || instance->admin_port == address.port)) {
          return cluster.name;
        }
      }
    }
    return {};
  }

 private:
  Handler own_handler() {
    return [this](HttpRequest request) { return endpoints_.answer(std::move(request)); };
  }

  void take_identity() {
    address_ = {config_.address.host, servers_.front().address().port};
    id_ = config_.instance_id.empty() ? instance_id(InstanceType::broker, address_)
                                      : config_.instance_id;
  }

  /// Balancers and clients need a while to notice that the broker is going. It follows its clusters
  /// meanwhile, so that its answers are as good as ever.
  Task<> serve_while_leaving() {
    runtime_.log(LogLevel::info, fmt::format("Shutting down: /health fails, and queries are served "
                                             "for {} more",
                                             to_string(config_.shutdown_delay)));
    for (HttpServer& server : servers_) {
      server.end_keep_alive();
    }
    Scope leaving(runtime_);
    if (participant_) {
      leaving.spawn(participant_->leave());
    }
    co_await runtime_.sleep(config_.shutdown_delay);
    co_await leaving.stop();
    // A connection that was idle all this while would bring its next query here, to be refused.
    for (HttpServer& server : servers_) {
      server.close_idle_connections();
    }
  }

  Task<> become_ready() {
    FollowedCluster& local = clusters_.local();
    if (!co_await local.wait_until_available(true, runtime_.now() + slow_start_warning)) {
      runtime_.log(LogLevel::warning, fmt::format("Waiting to read cluster '{}' at ZK: {}",
                                                  config_.local.name, config_.local.zookeeper));
      if (!co_await local.wait_until_available(true, never)) {
        co_return;
      }
    }
    if (!adopt_cluster_config(*local.view().snapshot)) {
      co_return;
    }
    co_await clusters_.connect_remotes(config_);
    if (is_draining_) {
      co_return;
    }
    engine_.emplace(runtime_, engine_settings(config_, id_));
    const Instant deadline = runtime_.now() + registration_wait_max;
    if (config_.join && !co_await join_cluster(deadline)) {
      co_return;
    }
    // The broker must serve from the moment when others can find it.
    endpoints_.open(*engine_, config_.access, config_.trusted_remotes);
    if (participant_) {
      co_await participant_->wait_until_published(deadline);
    }
    has_started_ = true;
    runtime_.mark({EventKind::broker_ready, id_});
  }

  /// Begins to register, and waits to hear which tables the cluster gives it. False if the broker
  /// is not to serve.
  Task<bool> join_cluster(Instant deadline) {
    FollowedCluster& local = clusters_.local();
    const auto stored = local.view().snapshot->instances.find(id_);
    if (stored && !stored->tags.empty()) {
      engine_->assign({stored->tags});
    } else if (config_.needs_tags && !config_.has_own_tags) {
      fail(
          fmt::format("pinot.broker.enforce.instance.tags is set, and {} has no tags in cluster "
                      "'{}': set pinot.broker.instance.tags",
                      id_, config_.local.name));
      co_return false;
    }
    InstanceConfig instance{.id = id_, .address = address_};
    if (config_.has_own_tags) {
      instance.tags = config_.tags;
    }
    participant_.emplace(local.session(), ClusterPaths(config_.local.name), std::move(instance));
    participant_->start([this](BrokerAssignment assignment) {
      assignment.former_tags.insert(config_.tags.begin(), config_.tags.end());
      engine_->assign(std::move(assignment));
      assigned_.notify();
    });
    co_return co_await assigned_.wait(deadline) != Wake::cancelled;
  }

  void fail(std::string why) {
    runtime_.log(LogLevel::error, why);
    failure_ = invalid(std::move(why));
  }

  bool adopt_cluster_config(const ClusterSnapshot& cluster) {
    // A record that cannot be read may be the one that asks for authentication.
    Result<BrokerConfig> merged = invalid(cluster.config_problem);
    if (cluster.config_problem.empty()) {
      merged = merge_cluster_config(config_, {cluster.config->begin(), cluster.config->end()});
    }
    if (!merged) {
      fail(fmt::format("The config of cluster '{}' in ZooKeeper stops the start: {}",
                       config_.local.name, merged.error().message));
      return false;
    }
    // The ports have been open since before the cluster's config was known.
    if (merged->listeners != config_.listeners) {
      merged->warnings.emplace_back(
          "The listeners in the cluster's config have no effect: set them in the broker's own");
    }
    merged->listeners = config_.listeners;
    merged->port = config_.port;
    config_ = *std::move(merged);
    take_identity();
    leave_room_for_cancels(config_);
    for (const std::string& warning : config_.warnings) {
      runtime_.log(LogLevel::warning, warning);
    }
    return true;
  }

  Runtime& runtime_;
  BrokerConfig config_;
  Address address_;
  std::string id_;
  std::optional<Error> failure_;
  bool has_started_ = false;
  bool is_draining_ = false;
  Signal assigned_;
  Clusters clusters_;
  std::optional<Participant> participant_;
  std::optional<Engine> engine_;
  Endpoints endpoints_;
  Handler handler_;
  std::list<HttpServer> servers_;  ///< One for each listener.
  Scope tasks_;
};

}  // namespace

std::unique_ptr<Broker> make_broker(Runtime& runtime, BrokerConfig config,
                                    Broker::HandlerWrapper wrap) {
  return std::make_unique<BrokerProgram>(runtime, std::move(config), wrap);
}

}  // namespace cuvee
