#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "sim/check/checker.h"
#include "sim/federation/client.h"
#include "sim/format/references.h"
#include "sim/scenario/problem.h"
#include "sim/scenario/query_tracker.h"

namespace cuvee::sim {

class Recorder;

struct StepResult {
  Problems problems;  ///< Empty if the step passed.
  /// Times that were missed on real sockets, where they are not enforced.
  Problems notes;
  std::optional<HttpResponse> reply;  ///< The last reply, if the step made a request and got one.
  std::string node;                   ///< The node that the step asked, if any.
  std::string tag = {};               ///< The tag of the query that was judged, if any.
};

/// Performs steps on a running federation, and judges each by its expectations. It expands a step's
/// references, repeats it while `within` allows, and keeps a step with `as` running until its
/// `await`. Both `cuvee run` and the control API use it. Several steps may run at once, as tasks of
/// the testbed's client. Each is marked in the trace as `step.query`, `step.load` and so on.
class Runner {
 public:
  /// The checker and the recorder are told of each query, and may be null. All three arguments must
  /// outlive the runner.
  Runner(Federation& federation, Checker* checker, Recorder* recorder = nullptr);

  Task<StepResult> run(Step step);
  /// Waits for the steps that were begun with `as`, whether or not they will be awaited.
  Task<> await_all() { return background_.join(); }
  /// The place of the step that sent the query with this tag. Places are kept only if there is a
  /// checker.
  [[nodiscard]] Place place_of(const std::string& tag) const;

 private:
  /// One performance of a step, before it is judged.
  struct Attempt {
    Step step;
    std::optional<HttpResult> reply;  ///< Set once the attempt has ended.
    Duration took{0};
    std::shared_ptr<TrackedQuery> tracked;
  };
  using AttemptPtr = std::shared_ptr<Attempt>;

  Task<> perform(AttemptPtr attempt);
  Task<HttpResult> act(const QueryStep& query, Attempt& attempt);
  Task<HttpResult> act(const HttpStep& request, Attempt& attempt);
  Task<HttpResult> act(const LoadStep& load, Attempt& attempt);
  Task<HttpResult> act(const RebalanceStep& rebalance, Attempt& attempt);
  Task<HttpResult> act(const ZnodeStep& znode, Attempt& attempt);
  Task<HttpResult> act(const FaultStep& fault, Attempt& attempt);
  Task<HttpResult> act(const WaitStep& wait, Attempt& attempt);
  /// A `log` or an `await` does nothing, and is only judged.
  static Task<HttpResult> act(const auto& /*step*/, Attempt& /*attempt*/) {
    co_return HttpResponse{};
  }

  /// Sends a query and has it checked. If `request` is not null, that is how the query is sent.
  Task<HttpResult> ask(const QueryStep& query, const HttpStep* request, Attempt& attempt);

  Task<StepResult> begin_named(Step step);
  Task<StepResult> await_named(Step step);
  Task<StepResult> repeat(Step step);
  [[nodiscard]] StepResult judge(const Attempt& attempt, const Expectation& expected) const;

  Federation& federation_;
  Runtime& client_;
  Checker* checker_;
  Recorder* recorder_;
  QueryTracker tracker_;
  Trace::Subscription subscription_;
  std::uint64_t queries_sent_ = 0;
  std::map<std::string, Place> places_;
  std::map<std::string, AttemptPtr> named_;
  References references_;
  Scope background_;
};

}  // namespace cuvee::sim
