#include "sim/explore/generate.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "sim/explore/queries/http_queries.h"
#include "sim/explore/queries/options.h"
#include "sim/explore/queries/query_steps.h"
#include "sim/explore/queries/terms.h"
#include "sim/explore/scenarios/access.h"
#include "sim/explore/scenarios/changes.h"
#include "sim/explore/scenarios/faults.h"
#include "sim/explore/scenarios/inspection.h"
#include "sim/explore/scenarios/mistakes.h"
#include "sim/explore/scenarios/settings.h"
#include "sim/explore/scenarios/tenancy.h"

namespace cuvee::sim {
namespace {

/// The kinds of steps and faults that one run favours, as in swarm testing. A run that had a little
/// of everything would never have much of any one thing, and rare mixes would not come up.
struct RunProfile {
  std::vector<FaultKind> faults;
  std::vector<ChangeKind> changes;
  int scenes = 0;
  int fault_weight = 0;
  int change_weight = 0;
  int wait_weight = 0;
  unsigned overlap_percent = 0;
  unsigned aim_percent = 0;
  unsigned outage_percent = 0;
  unsigned multi_stage_percent = 0;
  unsigned unheard_load_percent = 0;
};

template <class Kind>
std::vector<Kind> draw_kinds(int count, Dice& dice) {
  std::vector<Kind> all;
  all.reserve(count);
  for (int kind = 0; kind < count; ++kind) {
    all.push_back(static_cast<Kind>(kind));
  }
  std::vector<Kind> kinds = dice.some_of(all, dice.one_of({10U, 25U, 60U}));
  kinds.push_back(dice.pick(all));
  return kinds;
}

RunProfile draw_profile(const ShadowState& shadow, Dice& dice) {
  RunProfile profile{.faults = draw_kinds<FaultKind>(static_cast<int>(FaultKind::heal) + 1, dice),
                     .changes = draw_kinds<ChangeKind>(change_kind_count, dice),
                     .scenes = dice.percent(10) ? dice.between(20, 50) : dice.between(5, 18),
                     .fault_weight = dice.one_of({0, 2, 4, 4, 6, 8}),
                     .change_weight = dice.one_of({0, 1, 3, 3, 6}),
                     .wait_weight = dice.one_of({1, 2, 4}),
                     .overlap_percent = dice.one_of({0U, 25U, 70U}),
                     .aim_percent = dice.one_of({0U, 20U, 60U}),
                     .outage_percent = dice.one_of({0U, 15U, 50U})};
  // Most kinds of change matter only beside the plain ones.
  profile.changes.push_back(dice.one_of({ChangeKind::load, ChangeKind::replace}));
  profile.multi_stage_percent = dice.derive("dialect").one_of({0U, 0U, 25U, 70U});
  if (std::ranges::any_of(shadow.tables, &ShadowState::Table::has_keys)) {
    profile.unheard_load_percent = dice.one_of({0U, 15U, 30U});
  }
  return profile;
}

/// A query that its file cancels, or expects to time out, may have been written never to end.
bool is_stopped(const Step& query, const Scenario& file) {
  return std::ranges::any_of(file.steps, [&](const Step& step) {
    const auto* await = std::get_if<AwaitStep>(&step.action);
    const auto expects = [&](ErrorCode code) {
      return step.expected.errors.contains(to_number(code));
    };
    return (&step == &query || (await != nullptr && await->name == query.name)) &&
           (expects(ErrorCode::query_cancellation) || expects(ErrorCode::execution_timeout));
  });
}

/// A table's `expressionOverrideMap` may give a query any meaning, and a key another size of
/// sketch. Its model follows neither.
bool may_be_overridden(const QueryStep& query, const ShadowState& shadow) {
  if (query.sql.find("HLL") != std::string::npos &&
      overrides(shadow.scenario, "hyperloglog.log2m")) {
    return true;
  }
  return std::ranges::any_of(shadow.tables, [&](const ShadowState::Table& table) {
    return table.config.contains(Json::json_pointer("/query/expressionOverrideMap")) &&
           query.sql.find(without_database(raw_table_name(table.name))) != std::string::npos;
  });
}

QueryStep count_rows_at(const std::string& broker, const std::string& table) {
  const std::string sql =
      "SELECT COUNT(*) FROM " + spell_name(std::string(without_database(table)));
  return {.sql = sql, .at = broker, .database = std::string(database_of(table)), .model = sql};
}

class StepWriter {
 public:
  StepWriter(ShadowState shadow, const Scenario* base, const Dice& dice)
      : shadow_(std::move(shadow)),
        dice_(dice.derive("steps")),
        query_dice_(dice.derive("queries")),
        tenancy_dice_(dice.derive("tenancy")),
        client_dice_(dice.derive("clients")),
        draws_users_(base == nullptr && client_dice_.percent(15)),
        draws_settings_(base == nullptr && client_dice_.percent(30)),
        profile_(draw_profile(shadow_, dice_)),
        brokers_(shadow_.nodes(Role::broker)) {
    for (const Step& step : base != nullptr ? base->steps : std::span<const Step>()) {
      const auto* query = std::get_if<QueryStep>(&step.action);
      if (query != nullptr && query->sql.find("${") == std::string::npos &&
          !is_stopped(step, *base)) {
        users_queries_.push_back(*query);
      }
    }
  }

  GeneratedScenario write() && {
    if (profile_.fault_weight > 0 && dice_.percent(12)) {
      add_first_fault();
    }
    const unsigned tenancy_percent =
        brokers_.empty() ? 0 : tenancy_dice_.one_of({0U, 0U, draws_users_ ? 40U : 0U, 8U, 25U});
    const unsigned inspection_percent =
        brokers_.empty() ? 0 : client_dice_.one_of({0U, 0U, draws_users_ ? 20U : 0U, 8U});
    for (int scene = 0; scene < profile_.scenes; ++scene) {
      tenancy_dice_.percent(tenancy_percent) ? add_tenancy_scene() : add_scene();
      if (client_dice_.percent(inspection_percent)) {
        write_inspection_scene(some_broker(), script(), shadow_, book_, client_dice_);
      }
      if (!open_.empty() && dice_.percent(25)) {
        await_oldest();
      }
    }
    add_query(some_broker(), profile_.overlap_percent);
    while (!open_.empty()) {
      await_oldest();
    }
    if (!brokers_.empty() && client_dice_.percent(profile_.fault_weight > 0 ? 15 : 3)) {
      add_repeated_query();
    }
    if (draws_settings_) {
      draw_settings_scene(shadow_, client_dice_);
    }
    vary_queries();
    if (shadow_.is_generated && client_dice_.percent(25)) {
      shadow_.scenario.steps.push_back(
          draw_mistaken_query(brokers_.front(), shadow_, client_dice_));
    }
    if (draws_users_) {
      draw_access_rules(shadow_, client_dice_);
    }
    draw_credentials(shadow_.scenario, client_dice_);
    return {std::move(shadow_.scenario), std::move(book_)};
  }

 private:
  static constexpr int query_weight = 6;

  void add_scene() {
    if (profile_.unheard_load_percent > 0 && !brokers_.empty() &&
        dice_.percent(profile_.unheard_load_percent)) {
      add_unheard_load();
      return;
    }
    const int roll = dice_.between(
        1, query_weight + profile_.fault_weight + profile_.change_weight + profile_.wait_weight);
    if (roll <= profile_.fault_weight) {
      dice_.percent(profile_.outage_percent) ? add_outage()
                                             : add_fault(some_cluster(), std::nullopt);
    } else if (roll <= profile_.fault_weight + profile_.change_weight) {
      add_change(some_cluster(), profile_.overlap_percent);
    } else if (roll <= profile_.fault_weight + profile_.change_weight + profile_.wait_weight) {
      // Long waits outlast a session, or the minute for which a replaced segment is kept.
      add(WaitStep{dice_.percent(50) ? dice_.span(1ms, 8s) : dice_.span(8s, 70s)});
    } else {
      const std::string broker = some_broker();
      if (is_aimed()) {
        const std::string cluster = some_cluster();
        add_fault(cluster, draw_query_moment(broker, cluster, dice_));
      }
      add_query(broker, profile_.overlap_percent);
    }
  }

  /// A named query stays as it is, since a later step may need it to be begun.
  void vary_queries() {
    const bool has_keys = std::ranges::any_of(shadow_.tables, &ShadowState::Table::has_keys);
    for (Step& step : shadow_.scenario.steps) {
      if (auto* query = std::get_if<QueryStep>(&step.action);
          query != nullptr && step.name.empty()) {
        draw_further_options(*query, has_keys, client_dice_);
        if (client_dice_.percent(8)) {
          step.action = draw_http_query(*query, client_dice_);
        }
      }
    }
  }

  SceneScript script() {
    SceneScript script{.add = [this](Step::Action action, bool goes_on) {
      if (auto* query = std::get_if<QueryStep>(&action)) {
        *query = without_wrong_model(std::move(*query));
      }
      add(std::move(action), goes_on);
      return shadow_.scenario.steps.back().name;
    }};
    if (profile_.fault_weight > 0) {
      script.add_fault = [this] { add_fault(some_cluster(), std::nullopt); };
    }
    return script;
  }

  void add_tenancy_scene() { write_tenancy_scene(script(), shadow_, book_, tenancy_dice_); }

  bool is_aimed() { return profile_.fault_weight > 0 && dice_.percent(profile_.aim_percent); }
  std::string some_cluster() { return dice_.pick(shadow_.roster.clusters()); }
  std::string some_broker() {
    return brokers_.empty() ? "" : dice_.percent(70) ? brokers_.front() : dice_.pick(brokers_);
  }

  void add_first_fault() {
    const FaultKind kind =
        dice_.one_of({FaultKind::crash, FaultKind::crash, FaultKind::partition, FaultKind::refuse});
    if (const auto fault = draw_fault(kind, some_cluster(), shadow_, dice_)) {
      shadow_.scenario.faults.push_back(*fault);
    }
  }

  void add_fault(const std::string& cluster, const std::optional<Trigger>& on) {
    const FaultKind kind = !on && dice_.percent(10) ? FaultKind::heal : dice_.pick(profile_.faults);
    const auto fault = draw_fault(kind, cluster, shadow_, dice_);
    if (fault && (!on || !on->node.empty())) {
      add(FaultStep{*fault, on});
    }
  }

  /// One fault, with changes and queries under it. It may come back again and again, after a break
  /// that is too short for the nodes to catch up.
  void add_outage() {
    const std::string cluster = some_cluster();
    const std::string broker = some_broker();
    std::optional<Fault> fault =
        draw_outage(dice_.pick(profile_.faults), broker, cluster, shadow_, dice_);
    for (int rounds = fault ? dice_.one_of({1, 1, 2, 4}) : 0; rounds > 0; --rounds) {
      fault->duration = dice_.span(2s, 45s);
      add(FaultStep{*fault});
      if (profile_.change_weight > 0 && dice_.percent(60)) {
        add_change(cluster, 100);
      }
      const Duration early = std::min(*fault->duration, dice_.span(1ms, 2s));
      add(WaitStep{*fault->duration - early});
      add_query(broker, 100);
      add(WaitStep{early + dice_.span(1ms, 3s)});
    }
    add_query(broker, profile_.overlap_percent);
  }

  /// Primary keys are at risk when rows are loaded while a broker is cut off from its ZooKeeper.
  void add_unheard_load() {
    const std::string broker = some_broker();
    const std::string cluster(cluster_of_node(broker));
    add(FaultStep{{.kind = FaultKind::partition,
                   .target = broker,
                   .peer = cluster + "/zk",
                   .duration = 25s}});
    for (std::size_t table = 0; table < shadow_.tables.size(); ++table) {
      if (shadow_.tables[table].cluster == cluster && shadow_.tables[table].has_keys()) {
        for (Step::Action& action : draw_change(ChangeKind::load, table, shadow_, dice_)) {
          add(std::move(action));
        }
        add(without_wrong_model(count_rows_at(broker, shadow_.tables[table].name)));
      }
    }
    for (int queries = 0; queries < 4; ++queries) {
      add(WaitStep{dice_.span(3s, 7s)});
      add_query(broker, profile_.overlap_percent);
    }
  }

  /// A query is repeated while a server fails, and again once it is well, which shows whether the
  /// broker leaves the server and comes back to it.
  void add_repeated_query() {
    const std::string& broker = brokers_.front();
    const QueryStep query =
        without_wrong_model(draw_query_step(broker, shadow_, book_, query_dice_));
    const auto repeat = [&](int times) {
      for (; times > 0; --times) {
        add(query);
        add(WaitStep{1200ms});
      }
    };
    const FaultKind kind = dice_.one_of({FaultKind::slow, FaultKind::fail, FaultKind::garble,
                                         FaultKind::refuse, FaultKind::partition});
    if (const auto fault = draw_fault(kind, some_cluster(), shadow_, dice_)) {
      add(FaultStep{*fault});
      repeat(3);
    }
    add(FaultStep{{.kind = FaultKind::heal}});
    add(WaitStep{recovery_time + 5s});
    repeat(dice_.between(3, 5));
  }

  void add_query(const std::string& broker, unsigned overlap_percent) {
    if (broker.empty()) {
      return;
    }
    const auto draw =
        profile_.multi_stage_percent > 0 && query_dice_.percent(profile_.multi_stage_percent)
            ? draw_multi_stage_step
            : draw_query_step;
    const bool is_users = !users_queries_.empty() && dice_.percent(50);
    QueryStep query =
        is_users ? dice_.pick(users_queries_) : draw(broker, shadow_, book_, query_dice_);
    add(is_users ? std::move(query) : without_wrong_model(std::move(query)),
        dice_.percent(overlap_percent));
  }

  [[nodiscard]] QueryStep without_wrong_model(QueryStep query) const {
    if (may_be_overridden(query, shadow_)) {
      query.model.clear();
    }
    return query;
  }

  void add_change(const std::string& cluster, unsigned overlap_percent) {
    std::vector<std::size_t> tables;
    for (std::size_t index = 0; index < shadow_.tables.size(); ++index) {
      if (shadow_.tables[index].cluster == cluster) {
        tables.push_back(index);
      }
    }
    if (tables.empty()) {
      return;
    }
    const ChangeKind kind = dice_.pick(profile_.changes);
    const std::size_t table = dice_.pick(tables);
    if (is_aimed()) {
      const std::string broker = some_broker();
      add_fault(cluster, draw_change_moment(broker, cluster, kind == ChangeKind::rebalance, dice_));
    }
    std::vector<Step::Action> actions = draw_change(kind, table, shadow_, dice_);
    const bool overlaps = dice_.percent(overlap_percent);
    for (Step::Action& action : actions) {
      const bool may_overlap = &action == &actions.back() && !holds_alternative<ZnodeStep>(action);
      add(std::move(action), overlaps && may_overlap);
    }
    // Queries that race with the change.
    for (int queries = overlaps ? dice_.between(0, 3) : 0; queries > 0; --queries) {
      add(WaitStep{dice_.span(1ms, 600ms)});
      add_query(some_broker(), profile_.overlap_percent);
    }
  }

  static Expectation anything_from(const Step::Action& action) {
    const bool is_query = holds_alternative<QueryStep>(action);
    return {.any_errors = is_query,
            .any_status = is_query || holds_alternative<HttpStep>(action) ||
                          holds_alternative<LoadStep>(action) ||
                          holds_alternative<RebalanceStep>(action)};
  }

  void add(Step::Action action, bool goes_on = false) {
    Expectation expected = anything_from(action);
    Step& step = shadow_.scenario.steps.emplace_back(Step{.action = std::move(action)});
    if (goes_on) {
      step.name = fmt::format("s{}", shadow_.scenario.steps.size());
      open_.push_back({.action = AwaitStep{step.name}, .expected = std::move(expected)});
    } else {
      step.expected = std::move(expected);
    }
  }

  void await_oldest() {
    shadow_.scenario.steps.push_back(std::move(open_.front()));
    open_.erase(open_.begin());
  }

  ShadowState shadow_;
  Dice dice_;
  Dice query_dice_;
  Dice tenancy_dice_;
  Dice client_dice_;
  bool draws_users_;
  bool draws_settings_;
  RunProfile profile_;
  std::vector<std::string> brokers_;
  std::vector<QueryStep> users_queries_;
  QueryBook book_;
  std::vector<Step> open_;  ///< The awaits that are still to come.
};

}  // namespace

GeneratedScenario generate_scenario(std::uint64_t seed, const Scenario* base) {
  const Dice dice(Random(seed).derive("explore"));
  Dice federation_dice = dice.derive("federation");
  ShadowState shadow = base != nullptr ? shadow_of(*base) : draw_federation(federation_dice);
  shadow.scenario.seed = seed;
  return StepWriter(std::move(shadow), base, dice).write();
}

}  // namespace cuvee::sim
