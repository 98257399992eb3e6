#include <fmt/core.h>

#include <random>

#include "broker/base/file.h"
#include "broker/live/live_world.h"
#include "broker/live/zookeeper_client.h"
#include "broker/service/broker.h"
#include "tools/broker/flags.h"
#include "tools/broker/log_journal.h"
#include "tools/host/process.h"

namespace cuvee {
namespace {

constexpr std::size_t config_size_max = 16 << 20;

/// Runs the broker until a signal comes. Fails if the broker cannot start.
Status serve_until_signal(BrokerConfig config) {
  tune_allocator();
  const std::size_t connections_max = prepare_to_serve() / config.listeners.size();
  LiveWorld world;
  int signals = 0;
  world.on_termination_signal([&](int) { ++signals; });
  const std::unique_ptr<Journal> journal = make_log_journal();
  std::random_device entropy;
  Runtime runtime({.name = "broker",
                   .random = Random(std::uniform_int_distribution<std::uint64_t>()(entropy)),
                   .world = world,
                   .network = world.network(),
                   .journal = *journal,
                   .open_zookeeper = live_zookeeper_opener(world)});

  if (config.port.connections_max > connections_max) {
    config.port.connections_max = connections_max;
    runtime.log(LogLevel::warning,
                fmt::format("The limit on open files leaves room for {} connections only",
                            connections_max));
  }
  const std::unique_ptr<Broker> broker = make_broker(runtime, std::move(config));
  CUVEE_TRY(broker->start());
  runtime.log(LogLevel::info, fmt::format("cuvee-broker {} listens on port {}", CUVEE_VERSION,
                                          broker->address().port));
  world.run_until([&] { return signals > 0 || broker->failure(); }, never);
  if (broker->failure()) {
    return *broker->failure();
  }

  Scope draining(runtime);
  draining.spawn(broker->drain());
  world.run_until([&] { return draining.size() == 0 || signals > 1; }, never);
  runtime.log(LogLevel::info, "Stopped");
  runtime.cut_off();
  return {};
}

Status run_broker(int count, char** arguments) {
  CUVEE_ASSIGN(const BrokerCall call, read_broker_call(count, arguments));
  if (call.action != BrokerCall::Action::serve) {
    const bool is_help = call.action == BrokerCall::Action::help;
    fmt::print("{}", is_help ? broker_usage : "cuvee-broker " CUVEE_VERSION "\n");
    return {};
  }
  const StartEnvironment environment{
      [](const std::string& path) { return read_whole_file(path, config_size_max); },
      environment_variable,
      {host_address(), canonical_host_name}};
  CUVEE_ASSIGN(BrokerConfig config, config_for_start(call.flags, environment));
  for (const std::string& flag : call.ignored) {
    config.warnings.push_back(flag + " has no effect on this broker");
  }
  return serve_until_signal(std::move(config));
}

}  // namespace
}  // namespace cuvee

int main(int count, char** arguments) {
  const cuvee::Status outcome = cuvee::run_broker(count, arguments);
  if (!outcome) {
    fmt::print(stderr, "cuvee-broker: {}\n", outcome.error().message);
  }
  return outcome ? 0 : 2;
}
