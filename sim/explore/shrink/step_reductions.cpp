#include <algorithm>
#include <set>

#include "broker/base/text.h"
#include "sim/explore/shrink/reductions.h"
#include "sim/faults/grammar.h"

namespace cuvee::sim {
namespace {

bool awaits(const Step& step, const std::string& name) {
  const auto* await = std::get_if<AwaitStep>(&step.action);
  return await != nullptr && await->name == name;
}

void remove_steps(Scenario& scenario, Span span) {
  auto& steps = scenario.steps;
  steps.erase(steps.begin() + span.begin, steps.begin() + span.end);
  std::set<std::string> under_way;
  std::erase_if(steps, [&](const Step& step) {
    under_way.insert(step.name);
    const auto* await = std::get_if<AwaitStep>(&step.action);
    return await != nullptr && under_way.erase(await->name) == 0;
  });
}

/// The step is waited for where it stands, rather than at its `await`.
void wait_in_place(Scenario& scenario, std::size_t index) {
  auto& steps = scenario.steps;
  const std::string name = std::exchange(steps[index].name, {});
  steps[index].expected.any_errors = true;
  steps[index].expected.any_status = true;
  const auto await = std::find_if(steps.begin() + index, steps.end(),
                                  [&](const Step& step) { return awaits(step, name); });
  if (await != steps.end()) {
    steps.erase(await);
  }
}

/// Gathers changes to the action of one step.
template <class Action>
struct ActionReductions {
  void add_if(bool applies, std::function<void(Action&)> change) {
    if (applies) {
      all.emplace_back([index = index, change = std::move(change)](Scenario& scenario) {
        change(std::get<Action>(scenario.steps[index].action));
      });
    }
  }

  std::vector<Reduction>& all;
  std::size_t index;
};

void simplify(const FaultStep& step, ActionReductions<FaultStep> out) {
  out.add_if(step.on.has_value(), [](FaultStep& fault) { fault.on.reset(); });
  out.add_if(step.fault.duration.has_value(),
             [](FaultStep& fault) { fault.fault.duration.reset(); });
  out.add_if(step.fault.times.has_value(), [](FaultStep& fault) { fault.fault.times.reset(); });
  out.add_if(step.fault.jitter > 0s, [](FaultStep& fault) { fault.fault.jitter = {}; });
  out.add_if(!step.fault.table.empty() && grammar_of(step.fault.kind).site == Site::requests,
             [](FaultStep& fault) { fault.fault.table.clear(); });
}

void simplify(const WaitStep& step, ActionReductions<WaitStep> out) {
  for (const Duration round : std::initializer_list<Duration>{1s, 5s, 15s, 35s, 1min}) {
    out.add_if(round < step.duration, [round](WaitStep& wait) { wait.duration = round; });
  }
}

void simplify(const QueryStep& step, ActionReductions<QueryStep> out) {
  out.add_if(!step.at.empty(), [](QueryStep& query) { query.at.clear(); });
  for (const auto& option : step.options) {
    // Null handling, the types of sums and the engine stay, or the model would ask another question
    // and any answer would seem wrong.
    out.add_if(!equals_ignoring_case(option.first, "enableNullHandling") &&
                   !equals_ignoring_case(option.first, "autoRewriteAggregationType") &&
                   !equals_ignoring_case(option.first, "useMultistageEngine"),
               [name = option.first](QueryStep& query) { query.options.erase(name); });
  }
}

template <class Action>
void simplify(const Action& /*step*/, ActionReductions<Action> /*out*/) {}

}  // namespace

std::vector<Span> halving_spans(std::size_t size) {
  std::vector<Span> spans;
  for (std::size_t length = size; length > 0; length /= 2) {
    // Spans are taken from the end, since later steps depend on earlier ones.
    for (std::size_t end = size; end >= length; end -= length) {
      spans.push_back({end - length, end});
    }
  }
  return spans;
}

std::vector<Reduction> fewer_steps(const Scenario& scenario) {
  std::vector<Reduction> reductions;
  for (const Span span : halving_spans(scenario.steps.size())) {
    reductions.emplace_back([span](Scenario& smaller) { remove_steps(smaller, span); });
  }
  for (std::size_t index = 0; index < scenario.faults.size(); ++index) {
    reductions.emplace_back(
        [index](Scenario& smaller) { smaller.faults.erase(smaller.faults.begin() + index); });
  }
  return reductions;
}

std::vector<Reduction> simpler_steps(const Scenario& scenario) {
  std::vector<Reduction> reductions;
  for (std::size_t index = 0; index < scenario.steps.size(); ++index) {
    const Step& step = scenario.steps[index];
    if (!step.name.empty()) {
      reductions.emplace_back([index](Scenario& simpler) { wait_in_place(simpler, index); });
    }
    const auto* wait = std::get_if<WaitStep>(&step.action);
    if (wait != nullptr && index > 0 &&
        std::holds_alternative<WaitStep>(scenario.steps[index - 1].action)) {
      reductions.emplace_back([index, duration = wait->duration](Scenario& simpler) {
        std::get<WaitStep>(simpler.steps[index - 1].action).duration += duration;
        remove_steps(simpler, {index, index + 1});
      });
    }
    std::visit(
        [&]<class Action>(const Action& action) {
          simplify(action, ActionReductions<Action>{reductions, index});
        },
        step.action);
  }
  return reductions;
}

std::vector<Reduction> simpler_sql(const Scenario& scenario, QueryBook& queries) {
  std::vector<Reduction> reductions;
  for (std::size_t index = 0; index < scenario.steps.size(); ++index) {
    if (const auto* query = std::get_if<QueryStep>(&scenario.steps[index].action)) {
      for (const QueryStep& simpler : queries.simpler(*query)) {
        reductions.emplace_back([=](Scenario& changed) { changed.steps[index].action = simpler; });
      }
    }
  }
  return reductions;
}

}  // namespace cuvee::sim
