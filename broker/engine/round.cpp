#include "broker/engine/execution.h"

#include <algorithm>
#include <iterator>

#include "broker/base/probe.h"
#include "broker/bind/single_stage/overrides.h"
#include "broker/leaf/rewrites.h"
#include "broker/routing/pruning.h"

namespace cuvee {
namespace {

std::vector<std::string> sorted_segments(const TableRoutes& routes) {
  std::vector<std::string> names = routes.unavailable;
  for (const RouteUnit& unit : routes.units) {
    names.insert(names.end(), unit.segments.begin(), unit.segments.end());
  }
  std::ranges::sort(names);
  return names;
}

/// Adds one leaf's requests and losses to a round.
struct LeafPreparer {
  const StageInput& input;
  const ResolvedTable& table;
  const Leaf& leaf;
  std::size_t leaf_index;
  Round& round;
  LeafClaim* claim;  ///< Null unless the runtime takes claims.

  QueryStatus add_parts() const {
    const std::vector<bool> is_used = table.key && leaf.filter
                                          ? table.key->shards_used(*leaf.filter, table.shards)
                                          : std::vector(table.parts.size(), true);
    for (std::size_t index = 0; index < table.parts.size(); ++index) {
      const auto& [route, own_rows] = table.parts[index];
      if (!is_used[index]) {
        CUVEE_PROBE("shards.skipped_by_key");
        if (claim != nullptr) {
          claim->spared_shards.push_back(table.shards[index].cluster);
        }
        std::ranges::for_each(route.members,
                              [&](const RoutedMember& member) { prune_all(member); });
        continue;
      }
      std::ranges::for_each(route.losses, [&](const Loss& loss) { lose(loss); });
      for (const RoutedMember& member : route.members) {
        CUVEE_TRY(add_member(member));
      }
      for (const RowMaker& rows : own_rows) {
        round.own_reads.push_back({leaf_index, leaf, rows});
      }
    }
    return {};
  }

  QueryStatus add_member(const RoutedMember& routed) const {
    CUVEE_ASSIGN(std::optional<LeafRequest> request, make_request(routed));
    // A lost offline segment can pull the time boundary back, and so cost the rows of others.
    bool loss_matters =
        routed.time_filter && table_type_of(routed.routes->table->name) == TableType::offline;
    if (request) {
      const auto [kept, segments_pruned] = prune(routed.routes, request->query().filter);
      round.segments_pruned += static_cast<std::int64_t>(segments_pruned);
      if (claim != nullptr && kept != routed.routes) {
        claim_pruning(routed, *kept, *request->query().filter);
      }
      round.requests.push_back(
          {leaf_index, kept, std::make_shared<LeafRequest>(*std::move(request))});
      for (const std::string& segment : kept->unavailable) {
        if (routed.routes->is_loading(segment, input.federation.now)) {
          round.loading_segments.insert({routed.cluster, routed.routes->table->name, segment});
        } else {
          loss_matters = true;
        }
      }
    } else {
      prune_all(routed);
    }
    if (routed.unavailable && loss_matters) {
      lose(*routed.unavailable);
    }
    return {};
  }

  [[nodiscard]] QueryResult<std::optional<LeafRequest>> make_request(
      const RoutedMember& routed) const {
    const TableSnapshot& physical = *routed.routes->table;
    const Member member{.cluster = routed.cluster,
                        .table = physical.name,
                        .schema = physical.schema.get(),
                        .time_boundary = routed.time_filter,
                        .shard_number = routed.shard_number,
                        .planned = table.route.schema.get(),
                        .null_handling = physical.config && physical.config->null_handling};
    const EngineSettings& engine = input.engine.settings();
    const OverrideEntries own =
        input.settings.is_multi_stage || member.schema == nullptr
            ? OverrideEntries()
            : TableSettings(input.settings, table.route, engine.defaults).own_overrides(physical);
    if (own.empty()) {
      return LeafRequest::make(leaf, member);
    }
    const TimeOfDay now = input.engine.servers().runtime().time_of_day();
    CUVEE_ASSIGN(const Leaf overridden,
                 override_for_member(leaf, member, parse_overrides(own, now, engine.plan.zone)));
    return LeafRequest::make(overridden, member);
  }

  void prune_all(const RoutedMember& member) const {
    round.segments_pruned += static_cast<std::int64_t>(count_segments(*member.routes));
    if (claim != nullptr) {
      claim_pruning(member, {}, Expression::boolean(false));
    }
  }

  void claim_pruning(const RoutedMember& member, const TableRoutes& kept, Expression filter) const {
    Pruning& pruning = claim->prunings.emplace_back(
        Pruning{member.cluster, member.routes->table->name, std::move(filter), {}});
    std::ranges::set_difference(sorted_segments(*member.routes), sorted_segments(kept),
                                std::back_inserter(pruning.segments));
  }

  void lose(const Loss& loss) const { round.losses.emplace_back(loss).tolerance = table.tolerance; }
};

}  // namespace

QueryResult<Round> prepare_round(const StageInput& input, const ResolvedQuery& resolved,
                                 std::span<const Leaf> leaves, std::optional<int> round) {
  Round prepared;
  const bool takes_claims = input.engine.servers().runtime().takes_claims();
  for (std::size_t index = 0; index < leaves.size(); ++index) {
    const Leaf& leaf = leaves[index];
    if (!round || leaf.round == *round) {
      LeafClaim* claim =
          takes_claims ? &prepared.claims.emplace_back(LeafClaim{0, index, leaf.table}) : nullptr;
      const LeafPreparer preparer{input, resolved.tables.at(leaf.table), leaf, index, prepared,
                                  claim};
      CUVEE_TRY(preparer.add_parts());
    }
  }
  return prepared;
}

}  // namespace cuvee
