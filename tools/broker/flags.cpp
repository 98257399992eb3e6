#include "tools/broker/flags.h"

#include <fmt/core.h>
#include <getopt.h>

#include <array>

#include "broker/base/text.h"

namespace cuvee {
namespace {

constexpr auto broker_options = std::to_array<option>({
    {"configFileName", required_argument, nullptr, 'f'},
    {"configFile", required_argument, nullptr, 'f'},
    {"config", required_argument, nullptr, 'f'},
    {"brokerConfig", required_argument, nullptr, 'f'},
    {"brokerConf", required_argument, nullptr, 'f'},
    {"configOverrides", required_argument, nullptr, 'o'},
    {"zkAddress", required_argument, nullptr, 'z'},
    {"clusterName", required_argument, nullptr, 'c'},
    {"brokerHost", required_argument, nullptr, 'H'},
    {"brokerPort", required_argument, nullptr, 'p'},
    {"brokerGrpcPort", required_argument, nullptr, 'i'},
    {"brokerMultiStageRunnerPort", required_argument, nullptr, 'i'},
    {"help", no_argument, nullptr, 'h'},
    {"version", no_argument, nullptr, 'V'},
    {},
});

/// Gives an argument up to its `=`, since what follows may be a password.
std::string_view name_in(std::string_view argument) {
  return argument.substr(0, argument.find('='));
}

}  // namespace

Result<BrokerCall> read_broker_call(int count, char** arguments) {
  BrokerCall call;
  optind = count > 1 && equals_ignoring_case(arguments[1], "StartBroker") ? 2 : 1;
  while (optind < count) {
    const std::string_view name = name_in(arguments[optind]);
    switch (getopt_long_only(count, arguments, "+:", broker_options.data(), nullptr)) {
      case 'f':
        call.flags.config_file = optarg;
        break;
      case 'o':
        call.flags.overrides.emplace_back(optarg);
        break;
      case 'z':
        call.flags.zookeeper = optarg;
        break;
      case 'c':
        call.flags.cluster = optarg;
        break;
      case 'H':
        call.flags.host = optarg;
        break;
      case 'p':
        call.flags.port = optarg;
        break;
      case 'i':
        call.ignored.emplace_back(name);
        break;
      case 'h':
        call.action = BrokerCall::Action::help;
        break;
      case 'V':
        call.action = BrokerCall::Action::version;
        break;
      case ':':
        return invalid(fmt::format("{} needs a value", name));
      default:
        return invalid(fmt::format("'{}' is not a flag; -help lists them", name));
    }
  }
  return call;
}

}  // namespace cuvee
