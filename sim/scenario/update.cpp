#include "sim/scenario/update.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <map>
#include <set>

#include "broker/base/containers.h"
#include "sim/federation/loading.h"
#include "sim/federation/sql_words.h"
#include "sim/format/readers/fields.h"
#include "sim/format/references.h"
#include "sim/format/writer.h"
#include "sim/format/yaml/yaml_editor.h"
#include "sim/scenario/client_answer.h"
#include "sim/scenario/draft_file.h"
#include "sim/scenario/judge.h"

namespace cuvee::sim {
namespace {

constexpr std::initializer_list<const char*> answer_keys = {"rows", "columns", "types", "message",
                                                            "response"};

/// Gives the expectation as the judge sees it, or nothing if it names a query's id, which no other
/// run would repeat.
std::optional<Json> as_judged(const Json& expected) {
  const Result<std::string> text = expand_references(dump_json(expected), {});
  return text ? std::optional(*parse_json(*text)) : std::nullopt;
}

/// Changes the expectations of one step. The expectations of an `await` may be written on the step
/// that it names.
class StepUpdate {
 public:
  StepUpdate(YamlEditor& editor, const Yaml& map, const Yaml& begun, const Expectation& expected)
      : editor_(editor), map_(map), begun_(begun), expected_(expected) {}

  /// Writes the answer into the expectations, and says whether anything changed.
  bool take_answer(const std::string& sql, const HttpResponse& reply) {
    const bool is_blank = !has_any(answer_keys) && !has_any({"errors", "status"});
    if (!is_blank && judge_answer(sql, reply, expected_).empty()) {
      return false;
    }
    take_status(reply);
    const Result<ClientAnswer> answer = read_client_answer(reply.body);
    if (!answer) {
      return has_changed_;
    }
    if (answer->table) {
      take_names("columns", expected_.columns, answer->table->columns);
      take_names("types", expected_.types, answer->table->types);
      if (is_blank || expected_.rows || loses_its_expectations(reply, *answer)) {
        take_rows(*answer->table, has_outer_order_by(sql));
      }
    } else if (expected_.rows && !expected_.rows->is_null()) {
      has_changed_ |= editor_.set(holder("rows"), "rows", spell("none"));
    }
    take_errors(*answer);
    take_json(holder("response"), "response", answer->json);
    return has_changed_;
  }

  bool take_reply(const HttpResponse& reply) {
    take_status(reply);
    if (const Result<Json> json = parse_json(reply.body)) {
      take_json(holder("json"), "json", *json);
    }
    return has_changed_;
  }

 private:
  [[nodiscard]] const Yaml& holder(std::string_view key) const {
    return map_.find(key) == nullptr && begun_.find(key) != nullptr ? begun_ : map_;
  }

  [[nodiscard]] bool has_any(std::initializer_list<const char*> keys) const {
    return std::ranges::any_of(
        keys, [this](const char* key) { return holder(key).find(key) != nullptr; });
  }

  /// Whether the step expected only a failure, and that failure has gone.
  [[nodiscard]] bool loses_its_expectations(const HttpResponse& reply,
                                            const ClientAnswer& answer) const {
    return !has_any(answer_keys) && !expected_.any_errors && !expected_.any_status &&
           answer.error_codes().empty() && reply.status == Expectation().status;
  }

  /// A file whose keys are in quotes is JSON, and stays so.
  [[nodiscard]] std::string spell(const Json& value) const {
    return escape_references(map_.keys[0].is_quoted ? dump_json(value) : show_value(value));
  }

  void take_status(const HttpResponse& reply) {
    if (!expected_.any_status && reply.status != expected_.status) {
      put_unless_default("status", reply.status, reply.status == Expectation().status);
    }
  }

  void take_errors(const ClientAnswer& answer) {
    const std::set<int> codes = answer.error_codes();
    if (!expected_.any_errors && codes != expected_.errors) {
      put_unless_default("errors", codes, codes.empty());
    }
  }

  void put_unless_default(const std::string& key, const Json& value, bool is_default) {
    const bool is_in_both =
        &map_ != &begun_ && map_.find(key) != nullptr && begun_.find(key) != nullptr;
    has_changed_ |= (is_default && !is_in_both && editor_.erase(holder(key), key)) ||
                    editor_.set(holder(key), key, spell(value));
  }

  void take_names(const std::string& key, const std::optional<std::vector<std::string>>& expected,
                  const std::vector<std::string>& actual) {
    if (expected && as_judged(*expected) != Json(actual)) {
      has_changed_ |= editor_.set(holder(key), key, spell(actual));
    }
  }

  void take_rows(const AnswerTable& table, bool in_order) {
    const std::optional<Json> expected = as_judged(expected_.rows.value_or(Json()));
    if (!expected || (expected->is_array() && !diff_rows(*expected, table, in_order))) {
      return;
    }
    const auto rows = transformed(table.rows, [this](const Json& row) { return spell(row); });
    const Yaml* written = holder("rows").find("rows");
    if (written == nullptr || !editor_.is_block_list(*written) || rows.empty()) {
      has_changed_ |= editor_.set_list(holder("rows"), "rows", rows);
      return;
    }
    const UnpairedRows changed =
        in_order ? find_misplaced_rows(*expected, table) : find_unpaired_rows(*expected, table);
    const auto others = transformed(changed.actual, [&](std::size_t row) { return rows[row]; });
    has_changed_ |= editor_.set_elements(*written, changed.expected, others) ||
                    editor_.set_list(holder("rows"), "rows", rows);
  }

  /// Updates only the keys that the step already has, since a whole response differs from run to
  /// run.
  void take_json(const Yaml& map, const std::string& key, const Json& actual) {
    const Yaml* written = map.find(key);
    if (written == nullptr) {
      return;
    }
    if (written->kind == Yaml::Kind::map && actual.is_object()) {
      for (const Yaml& inner : written->keys) {
        if (actual.contains(inner.text)) {
          take_json(*written, inner.text, actual[inner.text]);
        }
      }
      return;
    }
    const std::string text = dump_json(actual);
    const Expectation leaf{.json = as_judged(to_json(*written))};
    if (!judge_reply(HttpResponse{.body = text}, leaf).empty()) {
      has_changed_ |= editor_.set(map, key, escape_references(text));
    }
  }

  YamlEditor& editor_;
  const Yaml& map_;
  const Yaml& begun_;
  const Expectation& expected_;
  bool has_changed_ = false;
};

std::size_t update_steps(YamlEditor& editor, const std::vector<Yaml>& maps,
                         const std::vector<Step>& steps, const StepReplies& replies) {
  std::size_t changed = 0;
  std::map<std::string, std::size_t> named;
  for (std::size_t index = 0; index < replies.size(); ++index) {
    const Step& step = steps[index];
    if (!step.name.empty()) {
      named[step.name] = index;
    }
    if (!replies[index]) {
      continue;
    }
    const auto* await = std::get_if<AwaitStep>(&step.action);
    const std::size_t begun = await != nullptr ? named.at(await->name) : index;
    StepUpdate update(editor, maps[index], maps[begun], step.expected);
    if (const auto* query = std::get_if<QueryStep>(&steps[begun].action)) {
      changed += update.take_answer(query->sql, *replies[index]) ? 1 : 0;
    } else {
      changed += update.take_reply(*replies[index]) ? 1 : 0;
    }
  }
  return changed;
}

/// Writes the scenario without its expectations. An update must leave that text unchanged.
std::string without_answers(Scenario scenario) {
  for (Step& step : scenario.steps) {
    step.expected = {.texts = step.expected.texts,
                     .faster_than = step.expected.faster_than,
                     .slower_than = step.expected.slower_than,
                     .within = step.expected.within};
  }
  return write_scenario(scenario);
}

}  // namespace

Result<std::size_t> update_scenario_file(const std::string& path, std::optional<std::uint64_t> seed,
                                         const RunFunction& run) {
  const Result<std::string> text = read_scenario_text(path);
  const Read<Scenario> scenario = text ? read_scenario(*text, path) : Mistake{};
  if (!scenario || scenario->steps.empty()) {
    return std::size_t{0};
  }
  if (text->find('\0') != std::string::npos) {
    return invalid(fmt::format("'{}' must be saved as UTF-8 to be updated", path));
  }
  StepReplies replies;
  const Outcome outcome = run(*scenario, {.seed = seed, .replies = &replies});
  if (outcome.mistake || std::ranges::any_of(outcome.findings, [](const RunFinding& finding) {
        return !finding.invariant.empty();
      })) {
    return std::size_t{0};
  }
  YamlEditor editor(*text);
  const Read<Yaml> root = parse_yaml(*text, path, {});
  const std::size_t changed =
      update_steps(editor, root->find("steps")->items, scenario->steps, replies);
  if (changed == 0) {
    return changed;
  }
  const std::string updated = std::move(editor).finish();
  const Read<Scenario> again = read_scenario(updated, path);
  if (!again || without_answers(*again) != without_answers(*scenario)) {
    return invalid(fmt::format("'{}' is laid out in a way that an update would damage", path));
  }
  if (const Result<std::string> now = read_scenario_text(path); !now || *now != *text) {
    return invalid(fmt::format("'{}' changed while it ran, and was not updated", path));
  }
  CUVEE_TRY(write_whole_file(path, updated));
  return changed;
}

}  // namespace cuvee::sim
