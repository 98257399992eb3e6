#include "fakes/controller/lineage.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <tuple>

#include "broker/base/probe.h"
#include "broker/zookeeper/zookeeper_mirror.h"
#include "fakes/controller/rest.h"

namespace cuvee::fakes {
namespace {

constexpr std::int64_t replaced_linger_ms = 60'000;
constexpr Duration cleaning_retry_delay = 5s;

std::int64_t age_ms(const LineageEntry& entry, const Runtime& runtime) {
  return runtime.time_of_day().time_since_epoch().count() -
         std::max<std::int64_t>(entry.time_ms, 0);
}

Task<RestReply> clean_table(Transaction& store, std::string table) {
  CUVEE_CO_ASSIGN(Lineage lineage, co_await lineage_of(store, table));
  CUVEE_CO_ASSIGN(ResourceState ideal, co_await ideal_state_of(store, table));
  std::vector<std::string> doomed;
  const std::size_t spent = std::erase_if(lineage.entries, [&](const auto& named) {
    const LineageEntry& entry = named.second;
    const std::int64_t age = age_ms(entry, store.context().runtime);
    if (entry.state == LineageState::in_progress || age < replaced_linger_ms) {
      return false;
    }
    const std::size_t before = doomed.size();
    std::ranges::copy_if(entry.hidden(), std::back_inserter(doomed),
                         [&](const std::string& name) { return ideal.partitions.contains(name); });
    return doomed.size() == before && age >= 2 * replaced_linger_ms;
  });
  if (!doomed.empty()) {
    CUVEE_PROBE("controller.replaced_segments_deleted");
    CUVEE_CO_TRY(co_await remove_segments(store, ideal, std::move(doomed)));
    CUVEE_CO_TRY(co_await put_ideal_state(store, std::move(ideal)));
  }
  if (spent > 0) {
    store.put(store.paths().lineage(table), lineage);
  }
  co_return HttpResponse{};
}

/// Cleans up the table's lineage if that is due, and returns when to look at it again.
Task<Instant> clean_if_due(ControllerContext& context, std::string table, Lineage lineage) {
  Runtime& runtime = context.runtime;
  Instant next = never;
  bool is_due = false;
  for (const auto& [id, entry] : lineage.entries) {
    if (entry.state != LineageState::in_progress) {
      const std::int64_t age = std::max<std::int64_t>(age_ms(entry, runtime), 0);
      is_due = is_due || age >= replaced_linger_ms;
      next = std::min(next,
                      age >= 2 * replaced_linger_ms
                          ? runtime.now() + cleaning_retry_delay
                          : runtime.now() + (replaced_linger_ms - age % replaced_linger_ms) * 1ms);
    }
  }
  if (is_due &&
      !co_await transact(context, [&](Transaction& store) { return clean_table(store, table); })) {
    next = runtime.now() + cleaning_retry_delay;
  }
  co_return next;
}

}  // namespace

Task<RestResult<Lineage>> lineage_of(Transaction& store, std::string table) {
  CUVEE_CO_ASSIGN(auto lineage, co_await store.find<Lineage>(store.paths().lineage(table)));
  co_return lineage ? std::move(*lineage) : Lineage{.table = std::move(table)};
}

RestResult<bool> free_segment_name(Lineage& lineage, const ResourceState& ideal,
                                   const std::string& segment) {
  bool changed = false;
  for (auto& [id, entry] : lineage.entries) {
    if (entry.state != LineageState::in_progress) {
      auto& hidden = entry.state == LineageState::completed ? entry.from : entry.to;
      changed = std::erase(hidden, segment) > 0 || changed;
    }
  }
  if (changed && ideal.partitions.contains(segment)) {
    return RestError{409, fmt::format("Segment: {} of table: {} was replaced and awaits deletion. "
                                      "Delete it first, or use another name",
                                      segment, ideal.resource)};
  }
  return changed;
}

Task<> clean_lineage(ControllerContext& context) {
  const std::string folder = context.paths.lineage();
  ZkMirror mirror(context.session);
  mirror.watch(folder, 1);
  while (true) {
    Instant next = never;
    std::ignore = mirror.take_changes();
    for (const std::string& table : mirror.children(folder)) {
      const ZkNode* node = mirror.find(znode_child(folder, table));
      auto lineage = decode_as<Lineage>(node != nullptr ? node->data : "");
      if (lineage && context.session.is_connected()) {
        next = std::min(next, co_await clean_if_due(context, table, *std::move(lineage)));
      }
    }
    if (mirror.take_changes().empty() && co_await mirror.changed().wait(next) == Wake::cancelled) {
      co_return;
    }
  }
}

}  // namespace cuvee::fakes
