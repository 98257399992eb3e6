#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/format/readers/step_reader.h"
#include "sim/scenario/runner.h"

namespace cuvee::sim {

struct ServeSettings {
  Scenario scenario;  ///< The scenario's steps are not run.
  NodePlacement placement;
  /// The host on which every port listens, whatever host the addresses name.
  std::string listen_host;
  Address control;
  /// The origin of the one web page that may call, or empty for none.
  std::string allowed_origin = {};
  std::function<void(const TraceEvent&)> on_event;  ///< If set, it is called for each event.
};

/// Steps that were sent together. They run in order until one fails, and running a step consumes
/// it.
struct StepBatch {
  std::vector<Step> steps;
  std::vector<StepResult> results;
  bool has_ended = false;
};

/// The federation of `cuvee up`, from one reset to the next. It runs batches of steps as they
/// arrive, with no checker. Destroying it crashes its nodes and drops its batches.
class ServedFederation {
 public:
  /// `changed` is notified when the start or a batch ends, and must outlive this object.
  ServedFederation(World& world, const ServeSettings& settings, Signal& changed);

  /// Call it once, with the settings that the constructor got. The other functions may be called
  /// once started() is a success.
  Read<> start(const ServeSettings& settings, std::uint32_t predecessors);
  /// How the start ended, or nothing while it is under way.
  [[nodiscard]] const std::optional<Status>& started() const { return started_; }

  /// Reads one step or a list of steps. They may name tables that clients have made through a
  /// controller.
  [[nodiscard]] Read<std::vector<Step>> read(const Yaml& steps);
  /// A copy of the reader, with which any thread can read steps that have no `as`.
  [[nodiscard]] StepReader spare_reader() const { return reader_; }
  /// Gives "CLUSTER/TABLE" for a table that exactly one cluster has.
  [[nodiscard]] Result<std::string> place_table(const std::string& table);
  void begin(std::shared_ptr<StepBatch> batch);
  /// Describes the `nodes` and the `faults` in force.
  [[nodiscard]] Json status() const;

 private:
  Task<> start_nodes();
  Task<> perform(std::shared_ptr<StepBatch> batch);

  Signal& changed_;
  std::optional<Status> started_;
  StepReader reader_;
  Trace::Subscription subscription_;
  Testbed testbed_;
  std::unique_ptr<Federation> federation_;
  std::optional<Runner> runner_;
  Scope scope_;
};

}  // namespace cuvee::sim
