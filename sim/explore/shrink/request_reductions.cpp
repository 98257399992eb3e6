#include <fmt/format.h>
#include <fmt/ranges.h>

#include "broker/base/text.h"
#include "sim/check/record/users.h"
#include "sim/explore/shrink/reductions.h"
#include "sim/federation/client.h"

namespace cuvee::sim {
namespace {

/// The scenario's own config for 0, and otherwise that of a cluster, counted from 1.
template <class AnyScenario>
auto& config_at(AnyScenario& scenario, std::size_t place) {
  return place == 0 ? scenario.config : scenario.clusters[place - 1].config;
}

template <class AnyStep>
auto* headers_of(AnyStep& step) {
  auto* query = std::get_if<QueryStep>(&step.action);
  auto* request = std::get_if<HttpStep>(&step.action);
  return query != nullptr ? &query->headers : request != nullptr ? &request->headers : nullptr;
}

void erase_keys_from(Settings& config, std::string_view prefix) {
  std::erase_if(config, [&](const auto& entry) { return entry.first.starts_with(prefix); });
}

/// A broker refuses the keys of a user who is not listed, so those go with the user.
void drop_list_entries(const Scenario& scenario, std::size_t place, std::vector<Reduction>& out) {
  for (const auto& [key, value] : config_at(scenario, place)) {
    const std::vector<std::string> entries = split(value, ',');
    if (!key.starts_with(check::principals_key) || entries.size() < 2) {
      continue;
    }
    for (const std::string& entry : entries) {
      std::vector<std::string> rest = entries;
      std::erase(rest, entry);
      out.emplace_back([place, key, entry, rest](Scenario& smaller) {
        Settings& config = config_at(smaller, place);
        config[key] = trim(fmt::to_string(fmt::join(rest, ",")));
        erase_keys_from(config, fmt::format("{}.{}.", key, trim(entry)));
      });
    }
  }
}

}  // namespace

std::vector<Reduction> simpler_requests(const Scenario& scenario) {
  std::vector<Reduction> out;
  for (std::size_t place = 0; place <= scenario.clusters.size(); ++place) {
    if (config_at(scenario, place).contains(std::string(check::access_class_key))) {
      out.emplace_back([place](Scenario& smaller) {
        erase_keys_from(config_at(smaller, place), "pinot.broker.access.control.");
      });
    }
    drop_list_entries(scenario, place, out);
  }
  for (std::size_t index = 0; index < scenario.steps.size(); ++index) {
    const Step& step = scenario.steps[index];
    if (const Settings* headers = headers_of(step)) {
      for (const auto& [name, value] : *headers) {
        out.emplace_back(
            [index, name](Scenario& simpler) { headers_of(simpler.steps[index])->erase(name); });
      }
    }
    const auto* request = std::get_if<HttpStep>(&step.action);
    if (const auto query = request != nullptr ? query_in(*request) : std::nullopt;
        query && step.name.empty()) {
      out.emplace_back([index, query](Scenario& simpler) {
        simpler.steps[index] = {.action = *query,
                                .expected = {.any_errors = true, .any_status = true}};
      });
    }
  }
  return out;
}

}  // namespace cuvee::sim
