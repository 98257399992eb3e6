#include "sim/whatif/study.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "sim/report/page.h"

namespace cuvee::sim {
namespace {

constexpr std::array policies = {Policy::cuvee, Policy::pinot};

/// Whether an answer really differs from the healthy one. Different rows from the same documents do
/// not count, since LIMIT, ties or the clock may leave that choice open.
bool differs_in_substance(const Result<ClientAnswer>& answer, const Result<ClientAnswer>& healthy) {
  return answer && answer->table && healthy && healthy->table &&
         answer->json.value("totalDocs", Json()) != healthy->json.value("totalDocs", Json()) &&
         diff_rows(healthy->table->rows, *answer->table, false).has_value();
}

QueryOutcome worst_outcome(const std::vector<Sample>& samples,
                           const Result<ClientAnswer>& healthy) {
  const auto rank = [&healthy](const Sample& sample) {
    const AnswerKind kind = kind_of(sample.answer);
    const bool is_short =
        kind == AnswerKind::complete && differs_in_substance(sample.answer, healthy);
    return std::pair(is_short ? AnswerKind::silent : kind, sample.took);
  };
  const Sample& worst = *std::ranges::max_element(samples, {}, rank);
  QueryOutcome outcome{.kind = rank(worst).first,
                       .took = worst.took,
                       .is_complete_when_healthy = kind_of(healthy) == AnswerKind::complete};
  const bool compares = outcome.kind != AnswerKind::complete && healthy && healthy->table;
  outcome.page_data = page_data_of(worst.answer, compares ? &healthy->table->rows : nullptr);
  if (compares) {
    outcome.page_data["expected"]["columns"] = healthy->table->columns;
  }
  for (const Json& error : outcome.page_data["errors"]) {
    outcome.codes.insert(error["code"].get<int>());
  }
  return outcome;
}

std::string first_complaint(const Result<ClientAnswer>& answer) {
  if (!answer) {
    return answer.error().message;
  }
  return answer->errors.empty()
             ? "a limit was reached"
             : fmt::format("{}: {}", to_number(answer->errors[0].code), answer->errors[0].message);
}

using HealthyAnswers = std::array<std::vector<Samples>, policies.size()>;

/// Removes, with a warning, the queries about which an outage could tell nothing.
void keep_sound_queries(Study& study, HealthyAnswers& healthy) {
  std::vector<QueryStep>& queries = study.experiment.queries;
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
    for (std::vector<Samples>& answers : healthy) {
      answers.erase(answers.begin() + static_cast<std::ptrdiff_t>(index));
    }
  }
}

/// A controller passes a query on to any broker of its cluster.
NodeSet brokers_asked(const Experiment& experiment) {
  const Roster roster = roster_of(experiment.scenario);
  NodeSet brokers;
  for (const QueryStep& query : experiment.queries) {
    const Roster::Member& node = **roster.find(node_asked(experiment.scenario, query));
    const std::string name =
        node.role == Role::broker ? node.name : group_name(node.cluster, Role::broker);
    if (Result<NodeSet> nodes = roster.resolve(name)) {
      brokers.merge(*nodes);
    }
  }
  return brokers;
}

Read<> study_case(const Experiment& experiment, const HealthyAnswers& healthy,
                  Study::Case& studied) {
  studied.outcomes.resize(experiment.queries.size());
  for (std::size_t broker = 0; broker < policies.size(); ++broker) {
    CUVEE_ASSIGN(const auto answers,
                 simulate_outage(experiment, policies[broker], studied.outage.fault));
    for (std::size_t query = 0; query < answers.size(); ++query) {
      for (const std::size_t moment : {0, 1}) {
        studied.outcomes[query][(2 * broker) + moment] =
            worst_outcome(answers[query][moment], healthy[broker][query][moment][0].answer);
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

Read<Study> study_outages(Scenario scenario, const OnEachThread& on_each_thread) {
  CUVEE_TRY(check_can_simulate(scenario));
  Study study{.experiment = experiment_of(std::move(scenario))};
  const Experiment& experiment = study.experiment;
  HealthyAnswers healthy;
  for (std::size_t broker = 0; broker < policies.size(); ++broker) {
    CUVEE_ASSIGN(healthy[broker], simulate_outage(experiment, policies[broker], std::nullopt));
  }
  keep_sound_queries(study, healthy);
  if (experiment.queries.empty()) {
    return Mistake{{experiment.scenario.file},
                   study.warnings.empty() ? "it has no query and no table to ask about"
                                          : "no query is left to ask. " + study.warnings.front()};
  }
  const std::vector<std::string> copies = warn_of_copied_rows(experiment.scenario);
  study.warnings.insert(study.warnings.begin(), copies.begin(), copies.end());

  for (Outage& outage : list_outages(experiment.scenario, brokers_asked(experiment))) {
    study.cases.push_back({std::move(outage), {}});
  }
  std::vector<Read<>> ends(study.cases.size());
  std::atomic<std::size_t> next = 0;
  on_each_thread([&] {
    for (std::size_t index = next++; index < ends.size(); index = next++) {
      ends[index] = study_case(experiment, healthy, study.cases[index]);
    }
  });
  for (const Read<>& end : ends) {
    CUVEE_TRY(end);
  }
  return study;
}

}  // namespace cuvee::sim
