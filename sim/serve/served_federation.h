#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/format/step_reader.h"
#include "sim/scenario/runner.h"

namespace cuvee::sim {

struct ServeSettings {
  Scenario scenario;  ///< Its steps are not run.
  Placement placement;
  std::string listen_host;  ///< For every port, whatever host the addresses name.
  Address control;
  std::string allowed_origin = {};  ///< Of the one web page that may call; empty for none.
  std::function<void(const TraceEvent&)> on_event;  ///< May be empty.
};

/// Steps that were sent together. They run in order, until one fails, and each is used up by that.
struct Errand {
  std::vector<Step> steps;
  std::vector<StepResult> results;
  bool has_ended = false;
};

/// A federation that serves with no end in view, from one reset to the next. Destroying it crashes
/// its nodes and drops its errands.
class ServedFederation {
 public:
  /// `changed` is notified when the start or an errand ends. It must outlive this.
  ServedFederation(World& world, const ServeSettings& settings, Signal& changed);

  /// Once only, with the same settings. The rest may be called once started() is a success.
  Read<> start(const ServeSettings& settings, std::uint32_t predecessors);
  /// Nothing while it is starting.
  [[nodiscard]] const std::optional<Status>& started() const { return started_; }

  /// One step or a list. They may name tables that clients have made through a controller.
  [[nodiscard]] Read<std::vector<Step>> read(const Yaml& steps);
  /// For steps that give no name, to be read on any thread.
  [[nodiscard]] StepReader spare_reader() const { return reader_; }
  /// "CLUSTER/TABLE" for a table that exactly one cluster has.
  [[nodiscard]] Result<std::string> place_table(const std::string& table);
  void begin(std::shared_ptr<Errand> errand);
  /// `nodes` and `faults`.
  [[nodiscard]] Json status() const;

 private:
  Task<> start_nodes();
  Task<> perform(std::shared_ptr<Errand> errand);

  Signal& changed_;
  std::optional<Status> started_;
  StepReader reader_;
  Testbed testbed_;
  std::unique_ptr<Federation> federation_;
  std::optional<Runner> runner_;
  Scope scope_;
};

}  // namespace cuvee::sim
