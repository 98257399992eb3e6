#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "sim/check/checker.h"
#include "sim/federation/client.h"
#include "sim/format/references.h"
#include "sim/scenario/flights.h"
#include "sim/scenario/problem.h"

namespace cuvee::sim {

class Recorder;

struct StepResult {
  Problems problems;  ///< None if it passed.
  /// Times that were missed on real sockets, where they are not enforced.
  Problems notes;
  std::optional<HttpResponse> reply;  ///< The last, if the step makes requests and one came.
  std::string node;                   ///< The one that it asked, if any.
  std::string tag = {};               ///< Of the query that was judged, if any.
};

/// Performs steps on a running federation, and judges them. Several may run at once, as tasks of
/// the testbed's client. It marks each as "step.query", "step.load" and so on.
class Runner {
 public:
  /// The checker and the recorder may be null; if not, they hear of each query. All must outlive
  /// this.
  Runner(Federation& federation, Checker* checker, Recorder* recorder = nullptr);

  Task<StepResult> run(Step step);
  /// Waits for the steps that were begun with `as`, whether or not they will be awaited.
  Task<> await_all() { return background_.join(); }
  /// Of the step that sent the query with this tag. It is kept only for a checker.
  [[nodiscard]] Place place_of(const std::string& tag) const;

 private:
  /// One performance of a step, before it is judged.
  struct Attempt {
    Step step;
    std::optional<Reply> reply;  ///< Set once it has ended.
    Duration took{0};
    std::shared_ptr<Flight> flight;
  };
  using AttemptPtr = std::shared_ptr<Attempt>;

  Task<> perform(AttemptPtr attempt);
  Task<Reply> act(const QueryStep& query, Attempt& attempt);
  Task<Reply> act(const HttpStep& request, Attempt& attempt);
  Task<Reply> act(const LoadStep& load, Attempt& attempt);
  Task<Reply> act(const RebalanceStep& rebalance, Attempt& attempt);
  Task<Reply> act(const ZnodeStep& znode, Attempt& attempt);
  Task<Reply> act(const FaultStep& fault, Attempt& attempt);
  Task<Reply> act(const WaitStep& wait, Attempt& attempt);
  /// A `log` or an `await` does nothing, and is only judged.
  static Task<Reply> act(const auto& /*step*/, Attempt& /*attempt*/) { co_return HttpResponse{}; }

  Task<StepResult> begin_named(Step step);
  Task<StepResult> await_named(Step step);
  Task<StepResult> repeat(Step step);
  [[nodiscard]] StepResult judge(const Attempt& attempt, const Expectation& expected) const;

  Federation& federation_;
  Runtime& client_;
  Checker* checker_;
  Recorder* recorder_;
  std::shared_ptr<Flights> flights_;
  std::uint64_t queries_sent_ = 0;
  std::map<std::string, Place> places_;
  std::map<std::string, AttemptPtr> named_;
  References references_;
  Scope background_;
};

}  // namespace cuvee::sim
