#include "sim/format/readers/step_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/containers.h"
#include "sim/faults/words.h"
#include "sim/format/readers/action_reader.h"
#include "sim/format/readers/fields.h"

namespace cuvee::sim {
namespace {

struct StepKind {
  std::vector<std::string> keys;  ///< The first key names the kind of step.
  Read<Step::Action> (ActionReader::*read)(const Yaml&);
  Step::Action example;
};

const std::vector<StepKind>& step_kinds() {
  static const std::vector<StepKind> kinds = {
      {{"query", "at", "database", "options", "headers", "model", "as", "within"},
       &ActionReader::read_query,
       QueryStep()},
      {{"await"}, &ActionReader::read_await, AwaitStep()},
      {{"http", "at", "database", "headers", "body", "file", "model", "as", "within"},
       &ActionReader::read_http,
       HttpStep()},
      {{"load", "rows", "file", "segment", "replaces", "only", "as"},
       &ActionReader::read_load,
       LoadStep()},
      {{"rebalance", "servers", "replicas", "as"}, &ActionReader::read_rebalance, RebalanceStep()},
      {{"znode", "data"}, &ActionReader::read_znode, ZnodeStep()},
      {{"fault", "on"}, &ActionReader::read_fault, FaultStep()},
      {{"wait"}, &ActionReader::read_wait, WaitStep()},
      {{"log", "at", "within"}, &ActionReader::read_log, LogStep()},
  };
  return kinds;
}

Read<const StepKind*> kind_of_step(const Yaml& step) {
  if (step.keys.empty()) {
    return step.mistake("a step is a map, such as 'wait: 5s' or 'fault: heal'");
  }
  const StepKind* found = nullptr;
  for (const StepKind& kind : step_kinds()) {
    const std::string& name = kind.keys[0];
    if (step.find(name) == nullptr) {
      continue;
    }
    if (found != nullptr) {
      return step.key(name).mistake(
          fmt::format("'{}' and '{}' are two steps; begin each with '- '", found->keys[0], name));
    }
    found = &kind;
  }
  if (found == nullptr) {
    const auto names = transformed(step_kinds(), [](const StepKind& kind) { return kind.keys[0]; });
    return step.keys[0].mistake(unknown("step", step.keys[0].text, names));
  }
  return found;
}

}  // namespace

StepReader::StepReader(const Scenario& scenario, ReaderHooks hooks)
    : actions_(scenario, hooks),
      references_(references_to_nodes(roster_of(scenario), [](const auto&) { return Address(); })) {
}

Read<Step> StepReader::read(const Yaml& map) {
  CUVEE_ASSIGN(const StepKind* kind, kind_of_step(map));
  Step step{.place = map.block()};
  const Step::Action* judged = &kind->example;
  if (const Yaml* name = map.find("await")) {
    CUVEE_ASSIGN(const Named named, find_named(*name));
    judged = named.kind;
    step.expected = named.expected;
  }
  std::vector<std::string> keys = kind->keys;
  std::ranges::move(expectation_keys(*judged), std::back_inserter(keys));
  CUVEE_TRY(check_keys(map, fmt::format("this '{}' step", keys[0]), keys));
  if (map.find("load") == nullptr) {
    CUVEE_TRY(check_references(map));
  }
  CUVEE_TRY(read_expectation(map, *judged, step.expected));
  CUVEE_ASSIGN(step.action, (actions_.*kind->read)(map));
  if (map.find("as") != nullptr) {
    CUVEE_TRY(give_name(map, *judged, step));
  }
  if (const auto* await = std::get_if<AwaitStep>(&step.action)) {
    open_.erase(await->name);
  }
  return step;
}

Read<std::vector<Step>> StepReader::read_list(const Yaml& steps) {
  CUVEE_ASSIGN(const auto items, as_items(steps));
  std::vector<Step> list;
  for (const Yaml& item : items) {
    CUVEE_ASSIGN(list.emplace_back(), read(item));
  }
  return list;
}

Read<> StepReader::finish() const {
  for (const auto& [name, named] : open_) {
    if (named.if_never_awaited) {
      return *named.if_never_awaited;
    }
  }
  return {};
}

Read<> StepReader::give_name(const Yaml& map, const Step::Action& kind, Step& step) {
  CUVEE_TRY(either_key(map, "as", "within"));
  const Yaml& name = *map.find("as");
  CUVEE_ASSIGN(step.name, as_name(name));
  Named named{&kind, std::exchange(step.expected, {})};
  for (const std::string& key : expectation_keys(kind)) {
    if (map.find(key) != nullptr) {
      named.if_never_awaited = map.key(key).mistake(
          fmt::format("'{}' is judged at 'await: {}', and there is none", key, step.name));
    }
  }
  if (!open_.emplace(step.name, std::move(named)).second) {
    return name.mistake(fmt::format("'{}' still names an earlier step", step.name));
  }
  if (std::holds_alternative<QueryStep>(kind)) {
    references_[step.name + ".id"];
    references_[step.name + ".broker"];
  }
  return {};
}

Read<StepReader::Named> StepReader::find_named(const Yaml& name) const {
  if (const auto named = open_.find(name.text); named != open_.end()) {
    return named->second;
  }
  return name.mistake(unknown("name of a step under way", name.text, keys_of(open_)));
}

Read<> StepReader::check_references(const Yaml& value) const {
  CUVEE_TRY(located(value, expand_references(value.text, references_)));
  for (const auto* children : {&value.keys, &value.items}) {
    for (const Yaml& child : *children) {
      CUVEE_TRY(check_references(child));
    }
  }
  return {};
}

}  // namespace cuvee::sim
