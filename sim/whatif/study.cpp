#include "sim/whatif/study.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "sim/report/masking.h"
#include "sim/whatif/copies.h"

namespace cuvee::sim {
namespace {

constexpr std::array policies = {Policy::cuvee, Policy::pinot};

/// Other rows from the same documents are a choice that LIMIT, ties or the clock leave open.
bool differs_in_substance(const Result<ClientAnswer>& answer, const Result<ClientAnswer>& healthy) {
  return answer && answer->table && healthy && healthy->table &&
         answer->json.value("totalDocs", Json()) != healthy->json.value("totalDocs", Json()) &&
         diff_rows(healthy->table->rows, *answer->table, false).has_value();
}

Fate worst_fate(const std::vector<Asking>& askings, const Result<ClientAnswer>& healthy) {
  const auto rank = [&healthy](const Asking& asking) {
    const AnswerKind kind = kind_of(asking.answer);
    const bool is_short =
        kind == AnswerKind::complete && differs_in_substance(asking.answer, healthy);
    return std::pair(is_short ? AnswerKind::silent : kind, asking.took);
  };
  const Asking& worst = *std::ranges::max_element(askings, {}, rank);
  Fate fate{.kind = rank(worst).first,
            .took = worst.took,
            .is_complete_when_healthy = kind_of(healthy) == AnswerKind::complete};
  const bool compares = fate.kind != AnswerKind::complete && healthy && healthy->table;
  fate.picture = picture_of(worst.answer, compares ? &healthy->table->rows : nullptr);
  if (compares) {
    fate.picture["expected"]["columns"] = healthy->table->columns;
  }
  for (const Json& error : fate.picture["errors"]) {
    fate.codes.insert(error["code"].get<int>());
  }
  return fate;
}

std::string first_complaint(const Result<ClientAnswer>& answer) {
  if (!answer) {
    return answer.error().message;
  }
  return answer->errors.empty()
             ? "a limit was reached"
             : fmt::format("{}: {}", to_number(answer->errors[0].code), answer->errors[0].message);
}

using HealthyAnswers = std::array<std::vector<Askings>, policies.size()>;

/// Takes out, with a warning, the queries about which a loss could tell nothing.
void keep_sound_queries(Study& study, HealthyAnswers& healthy) {
  std::vector<QueryStep>& queries = study.script.queries;
  for (std::size_t index = 0; index < queries.size();) {
    const Result<ClientAnswer>& ours = healthy[0][index][0][0].answer;
    const Result<ClientAnswer>& pinots = healthy[1][index][0][0].answer;
    const std::string& sql = queries[index].sql;
    if (kind_of(ours) == AnswerKind::complete) {
      ++index;
      if (kind_of(pinots) != AnswerKind::complete) {
        study.warnings.push_back(
            fmt::format("Pinot's broker cannot answer query {} even when nothing is broken ({})",
                        index, first_complaint(pinots)));
      } else if (differs_in_substance(pinots, ours)) {
        study.warnings.push_back(fmt::format(
            "Pinot's broker gives query {} another answer even when nothing is broken.", index));
      }
      continue;
    }
    study.warnings.push_back(
        fmt::format("Left out, as it is not complete even when nothing is broken: {} ({})", sql,
                    first_complaint(ours)));
    queries.erase(queries.begin() + static_cast<std::ptrdiff_t>(index));
    for (std::vector<Askings>& answers : healthy) {
      answers.erase(answers.begin() + static_cast<std::ptrdiff_t>(index));
    }
  }
}

/// A controller passes a query on to any broker of its cluster.
NodeSet brokers_asked(const Script& script) {
  const Roster roster = roster_of(script.scenario);
  NodeSet brokers;
  for (const QueryStep& query : script.queries) {
    const Roster::Member& node = **roster.find(node_asked(script.scenario, query));
    const std::string name =
        node.role == Role::broker ? node.name : group_name(node.cluster, Role::broker);
    if (Result<NodeSet> nodes = roster.resolve(name)) {
      brokers.merge(*nodes);
    }
  }
  return brokers;
}

Read<> rehearse_case(const Script& script, const HealthyAnswers& healthy, Study::Case& studied) {
  studied.fates.resize(script.queries.size());
  for (std::size_t broker = 0; broker < policies.size(); ++broker) {
    CUVEE_ASSIGN(const auto answers, rehearse(script, policies[broker], studied.loss.fault));
    for (std::size_t query = 0; query < answers.size(); ++query) {
      for (const std::size_t moment : {0, 1}) {
        studied.fates[query][(2 * broker) + moment] =
            worst_fate(answers[query][moment], healthy[broker][query][moment][0].answer);
      }
    }
  }
  return {};
}

}  // namespace

std::string node_asked(const Scenario& scenario, const QueryStep& query) {
  return query.at.empty() ? node_name(scenario.clusters[0].name, Role::broker) : query.at;
}

std::string how_asked(const Scenario& scenario, const QueryStep& query) {
  std::string text = "at " + node_asked(scenario, query);
  if (!query.database.empty()) {
    text += ", in the database " + query.database;
  }
  for (const auto& [key, value] : masked_settings(query.options)) {
    text += fmt::format(", {}={}", key, value);
  }
  return text;
}

Read<Study> study_losses(Scenario scenario, const OnEachThread& on_each_thread) {
  CUVEE_TRY(check_can_simulate(scenario));
  Study study{.script = script_of(std::move(scenario))};
  const Script& script = study.script;
  HealthyAnswers healthy;
  for (std::size_t broker = 0; broker < policies.size(); ++broker) {
    CUVEE_ASSIGN(healthy[broker], rehearse(script, policies[broker], std::nullopt));
  }
  keep_sound_queries(study, healthy);
  if (script.queries.empty()) {
    return Mistake{{script.scenario.file},
                   study.warnings.empty() ? "it has no query and no table to ask about"
                                          : "no query is left to ask. " + study.warnings.front()};
  }
  const std::vector<std::string> copies = warn_of_copied_rows(script.scenario);
  study.warnings.insert(study.warnings.begin(), copies.begin(), copies.end());

  for (Loss& loss : list_losses(script.scenario, brokers_asked(script))) {
    study.cases.push_back({std::move(loss), {}});
  }
  std::vector<Read<>> ends(study.cases.size());
  std::atomic<std::size_t> next = 0;
  on_each_thread([&] {
    for (std::size_t index = next++; index < ends.size(); index = next++) {
      ends[index] = rehearse_case(script, healthy, study.cases[index]);
    }
  });
  for (const Read<>& end : ends) {
    CUVEE_TRY(end);
  }
  return study;
}

}  // namespace cuvee::sim
