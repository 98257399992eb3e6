#include "tools/commands/up.h"

#include <fmt/core.h>

#include "sim/federation/loading.h"
#include "sim/report/terminal.h"
#include "sim/serve/control_server.h"
#include "sim/serve/description.h"
#include "sim/serve/sample.h"
#include "sim/serve/web_pages.h"
#include "tools/commands/live_ports.h"
#include "tools/commands/text_table.h"
#include "tools/host/child_process.h"
#include "tools/host/input_watch.h"
#include "tools/host/process.h"

namespace cuvee::tools {
namespace {

/// The status that a shell gives for a command that it cannot run.
constexpr int exit_command_not_run = 127;

std::string show_addresses(const sim::Scenario& scenario, sim::Settings variables) {
  TextRows rows;
  for (const sim::ClusterSpec& cluster : scenario.clusters) {
    const std::string prefix = sim::variable_prefix(cluster.name);
    rows.push_back({cluster.name, variables[prefix + "BROKER_URL"],
                    variables[prefix + "CONTROLLER_URL"], variables[prefix + "ZK"]});
  }
  return fmt::format("{}\nReady. CUVEE_CONTROL_URL={}\n",
                     text_table({"cluster", "broker", "controller", "ZooKeeper"}, rows),
                     variables["CUVEE_CONTROL_URL"]);
}

/// One `cuvee up`, from the choice of its ports to its end.
class UpSession {
 public:
  UpSession(const UpArguments& arguments, const Console& console,
            std::optional<TimeOfDay> start_time)
      : arguments_(arguments), console_(console), world_(start_time) {
    world_.on_termination_signal([this](int signal) {
      signal_ = signal;
      child_.forward(signal);
    });
  }

  int run(sim::Scenario scenario) {
    Result<sim::ServeSettings> settings = choose_settings(std::move(scenario));
    const Result<sim::Settings> variables =
        settings ? sim::variables_of(*settings) : settings.error();
    if (!variables) {
      return console_.refuse(variables.error().message);
    }
    const std::string addresses = arguments_.json ? dump_json(*variables) + "\n"
                                                  : show_addresses(settings->scenario, *variables);
    server_.emplace(world_, std::move(*settings), *variables);
    if (const sim::Read<> begun = server_->start(); !begun) {
      console_.errors << sim::show_mistake(begun.error(), {});
      return exit_bad_use;
    }
    world_.run_until([this] { return server_->started() || signal_ != 0; }, never);
    if (signal_ != 0 || has_failed()) {
      return signal_ != 0 ? 128 + signal_ : report_failure();
    }
    if (arguments_.command.empty() || arguments_.json) {
      console_.out << addresses << std::flush;
    }
    return arguments_.command.empty() ? serve() : serve_command(*variables);
  }

 private:
  Result<sim::ServeSettings> choose_settings(sim::Scenario scenario) {
    if (arguments_.allow_origin) {
      CUVEE_TRY(sim::check_origin(*arguments_.allow_origin));
    }
    const std::uint16_t port =
        arguments_.port.value_or(arguments_.command.empty() ? sim::usual_control_port : 0);
    const std::string listen_host = arguments_.host.empty() ? loopback : arguments_.host;
    const bool is_everywhere = listen_host == "0.0.0.0" || listen_host == "::";
    const std::string host = !arguments_.advertise.empty() ? arguments_.advertise
                             : is_everywhere               ? loopback
                                                           : listen_host;
    Result<ReservedPort> control = ReservedPort::reserve({listen_host, port});
    Result<LivePorts> ports =
        control ? LivePorts::reserve(sim::roster_of(scenario),
                                     port == 0 ? LivePorts::Choice::free : LivePorts::Choice::usual,
                                     listen_host, host)
                : control.error();
    if (!ports) {
      return invalid(ports.error().message + (port != 0 ? "; --port 0 picks free ports" : ""));
    }
    control_port_.emplace(std::move(*control));
    ports_.emplace(std::move(*ports));
    sim::ServeSettings settings{.scenario = std::move(scenario),
                                .placement = ports_->placement(),
                                .listen_host = listen_host,
                                .control = {host, control_port_->port()},
                                .allowed_origin = arguments_.allow_origin.value_or("")};
    if (arguments_.verbose) {
      settings.on_event = [this](const sim::TraceEvent& event) { print_event(event); };
    }
    return settings;
  }

  void print_event(const sim::TraceEvent& event) const {
    const std::string_view name = event_name(event.kind);
    if (event.is_log() || name.starts_with("node.") || name.starts_with("fault.")) {
      console_.errors << fmt::format("{:9.3f} {} {} {}\n",
                                     std::chrono::duration<double>(event.time - Instant()).count(),
                                     event.node, name, sim::visible(sim::detail_of(event)));
    }
  }

  int serve() {
    std::optional<InputWatch> input;
    if (arguments_.json && arguments_.port == 0) {
      input.emplace(world_);
    }
    world_.run_until([&] { return signal_ != 0 || has_failed() || (input && input->has_ended()); },
                     never);
    return has_failed() ? report_failure() : exit_passed;
  }

  int serve_command(const sim::Settings& variables) {
    if (const Status begun = child_.start(arguments_.command, variables); !begun) {
      std::ignore = console_.refuse(begun.error().message);
      return exit_command_not_run;
    }
    world_.run_until([this] { return child_.exit_status().has_value(); }, never);
    return *child_.exit_status();
  }

  [[nodiscard]] bool has_failed() const { return server_->started() && !*server_->started(); }
  [[nodiscard]] int report_failure() const {
    return console_.refuse("the federation did not start: " + server_->started()->error().message);
  }

  const UpArguments& arguments_;
  const Console& console_;
  int signal_ = 0;
  std::optional<ReservedPort> control_port_;
  std::optional<LivePorts> ports_;
  LiveWorld world_;
  ChildProcess child_{world_};
  std::optional<sim::ControlServer> server_;
};

}  // namespace

int up_command(const UpArguments& arguments, const Console& console) {
  sim::Read<sim::Scenario> scenario = arguments.file
                                          ? sim::read_scenario_file(*arguments.file)
                                          : sim::read_scenario(sim::sample_federation, "sample");
  if (!scenario) {
    console.errors << sim::show_mistake(scenario.error(), {});
    return exit_bad_use;
  }
  prepare_to_serve();
  UpSession serving(arguments, console, scenario->start_time);
  return serving.run(std::move(*scenario));
}

}  // namespace cuvee::tools
