#include "sim/check/search/boundary.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "broker/data/date_time_format.h"

namespace cuvee::sim::check {
namespace {

const Field* find_time_field(const History& history, const SourceTable& source) {
  const TableConfig* config = source.history->config();
  if (config == nullptr) {
    return nullptr;
  }
  const auto& schemas = history.at(source.cluster).schemas;
  const auto found = schemas.find(raw_table_name(source.table));
  if (found == schemas.end()) {
    return nullptr;
  }
  const auto versions = found->second.during(always, never);
  const auto last = std::find_if(versions.rbegin(), versions.rend(),
                                 [](const auto& version) { return version.value.has_value(); });
  return last == versions.rend() ? nullptr : last->value->find(config->time_column);
}

std::string describe_cut(const Exchange& exchange) {
  return fmt::format("{} on {} is cut {}", exchange.table, exchange.server,
                     exchange.bound
                         ? fmt::format("at {} = {}", exchange.bound->column, exchange.bound->value)
                         : "nowhere");
}

bool is_offline_source(const SourceTable& source) {
  return table_type_of(source.table) != TableType::realtime;
}

bool is_read_by(const SourceTable& source, const Exchange& exchange) {
  return source.cluster == exchange.cluster && source.table == exchange.table;
}

/// The name of a hybrid member, or nothing for a member that the table has in one type only.
std::string_view family_name(const Resolution& resolution, std::string_view table) {
  const TableType other =
      table_type_of(table) == TableType::realtime ? TableType::offline : TableType::realtime;
  const std::string_view name = raw_table_name(table);
  const bool has_twin = resolution.logical == nullptr ||
                        resolution.logical->members.contains(with_table_type(name, other));
  return has_twin ? name : "";
}

/// Whether that cluster has ever had both types of the family.
bool may_be_hybrid_in(const Resolution& resolution, std::string_view family,
                      std::string_view cluster) {
  const auto has = [&](bool offline) {
    return std::ranges::any_of(resolution.sources, [&](const SourceTable& source) {
      return source.cluster == cluster && is_offline_source(source) == offline &&
             family_name(resolution, source.table) == family &&
             std::ranges::any_of(source.history->moments().during(always, never),
                                 [](const auto& moment) { return moment.value.exists; });
    });
  };
  return has(true) && has(false);
}

bool must_agree(const Resolution& resolution, const Exchange& one, const Exchange& other) {
  const std::string_view family = family_name(resolution, one.table);
  if (one.cluster == other.cluster && one.table == other.table) {
    return true;
  }
  return table_type_of(one.table) != table_type_of(other.table) &&
         family == family_name(resolution, other.table) &&
         (one.cluster == other.cluster || (!may_be_hybrid_in(resolution, family, one.cluster) &&
                                           !may_be_hybrid_in(resolution, family, other.cluster)));
}

/// A boundary, and the instant that it spells.
struct DueCut {
  std::int64_t milliseconds = 0;
  TimeBound bound;
  const Field* field = nullptr;
};

std::optional<DueCut> own_cut(const History& history, const SourceTable& source,
                              const Coverage& coverage) {
  const Field* field = is_offline_source(source) ? find_time_field(history, source) : nullptr;
  if (field == nullptr || (!coverage.boundary_ms && !coverage.end_time_ms)) {
    return std::nullopt;
  }
  const Result<DateTimeFormat> format = DateTimeFormat::of_cells(*field);
  if (!format) {
    return std::nullopt;
  }
  const Duration step_back = coverage.pushed_hourly && !format->is_in_days() ? 1h : 24h;
  const std::int64_t instant = coverage.boundary_ms
                                   ? *coverage.boundary_ms
                                   : *coverage.end_time_ms - to_milliseconds(step_back);
  return DueCut{instant, {field->name, format->from_milliseconds(instant)}, field};
}

/// The sources that exist, in groups that may hold the same rows.
class TwinSources {
 public:
  using Group = std::vector<std::size_t>;

  TwinSources(const History& history, const Resolution& resolution,
              std::span<const Coverage* const> coverages)
      : history_(history),
        resolution_(resolution),
        sources_(resolution.sources),
        coverages_(coverages) {
    using Place = std::pair<std::string_view, std::string_view>;
    std::map<Place, Group> by_cluster;
    for (std::size_t index = 0; index < coverages.size(); ++index) {
      const SourceTable& source = sources_[index];
      own_.push_back(own_cut(history, source, *coverages[index]));
      if (coverages[index]->exists) {
        by_cluster[{family_name(resolution, source.table), source.cluster}].push_back(index);
      }
    }
    std::map<Place, Group> merged;
    for (const auto& [place, group] : by_cluster) {
      const bool stands_alone =
          earliest(group, false) != nullptr && std::ranges::any_of(group, [&](std::size_t index) {
            return !is_offline_source(sources_[index]) && coverages[index]->has_segments;
          });
      Group& into = merged[{place.first, stands_alone ? place.second : ""}];
      into.insert(into.end(), group.begin(), group.end());
    }
    for (auto& [place, group] : merged) {
      if (!std::ranges::all_of(group, [&](auto at) { return is_offline_source(sources_[at]); })) {
        with_realtime.insert(with_realtime.end(), group.begin(), group.end());
        groups.push_back(std::move(group));
      }
    }
  }

  /// A group's own boundary, and the earliest of all if its realtime rows reach back to that, or
  /// the end of the gap if they begin later. Its own is allowed beside those only if the broker may
  /// not know when they begin, or their time columns differ.
  [[nodiscard]] std::vector<TimeBound> allowed_bounds(const Group& group) const {
    const DueCut* own = earliest(group, true);
    own = own != nullptr ? own : earliest(group, false);
    if (own == nullptr) {
      return {};
    }
    const DueCut* shared = earliest(with_realtime, true);
    const auto reaches_back = [&](std::size_t index) {
      return is_offline_source(sources_[index]) ||
             coverages_[index]->start_time_ms.value_or(INT64_MAX) <= shared->milliseconds;
    };
    const bool is_shared = shared != nullptr && shared->milliseconds < own->milliseconds &&
                           std::ranges::all_of(group, reaches_back);
    const TimeBound due = is_shared ? shared->bound : end_of_gap(group, *own).value_or(own->bound);
    const bool is_certain = std::ranges::all_of(with_realtime, [&](std::size_t index) {
      const Field* field = find_time_field(history_, sources_[index]);
      // A segment that was pruned may be lost too, and then shows nothing of how far back rows
      // reach.
      const bool is_all_read =
          is_offline_source(sources_[index]) || coverages_[index]->unread.empty();
      return coverages_[index]->has_known_start && (is_all_read || !is_shared) &&
             field != nullptr && *field == *own->field;
    });
    return is_certain || due == own->bound ? std::vector{due} : std::vector{due, own->bound};
  }

  std::vector<Group> groups;  ///< Only those that have a realtime source.
  Group with_realtime;        ///< The sources of all those groups.

 private:
  [[nodiscard]] const DueCut* earliest(const Group& group, bool only_setters) const {
    const DueCut* found = nullptr;
    for (const std::size_t index : group) {
      if (own_[index] && (sources_[index].sets_boundary || !only_setters) &&
          (found == nullptr || own_[index]->milliseconds < found->milliseconds)) {
        found = &*own_[index];
      }
    }
    return found;
  }

  /// For members of different names: the last instant that has offline rows and lies before all
  /// realtime rows, if that is after `cut` and no boundary is set by hand.
  [[nodiscard]] std::optional<TimeBound> end_of_gap(const Group& group, const DueCut& cut) const {
    std::int64_t last_offline = INT64_MIN;
    std::int64_t before_realtime = INT64_MAX;
    for (const std::size_t index : group) {
      const Coverage& coverage = *coverages_[index];
      if (!family_name(resolution_, sources_[index].table).empty()) {
        return std::nullopt;
      }
      if (is_offline_source(sources_[index]) ? coverage.boundary_ms.has_value()
                                             : !coverage.start_time_ms) {
        return std::nullopt;
      }
      if (is_offline_source(sources_[index])) {
        last_offline = std::max(last_offline, coverage.end_time_ms.value_or(INT64_MIN));
      } else {
        before_realtime = std::min(before_realtime, *coverage.start_time_ms - 1);
      }
    }
    const std::int64_t instant = std::min(last_offline, before_realtime);
    const Result<DateTimeFormat> format = DateTimeFormat::of_cells(*cut.field);
    if (instant <= cut.milliseconds) {
      return std::nullopt;
    }
    return TimeBound{cut.bound.column, format->from_milliseconds(instant)};
  }

  const History& history_;
  const Resolution& resolution_;
  const std::vector<SourceTable>& sources_;
  std::span<const Coverage* const> coverages_;
  std::vector<std::optional<DueCut>> own_;
};

}  // namespace

Result<Cuts, Finding> cuts_on_wire(const Resolution& resolution,
                                   std::span<const Exchange* const> chosen) {
  Cuts cuts(resolution.sources.size());
  if (!resolution.is_hybrid) {
    return cuts;
  }
  for (const Exchange* one : chosen) {
    for (const Exchange* other : chosen) {
      const bool is_other_half = table_type_of(other->table) != table_type_of(one->table);
      if ((other->bound != one->bound || (is_other_half && !one->bound)) &&
          must_agree(resolution, *one, *other)) {
        return Finding{Finding::Phase::boundary,
                       Invariant::counted_once,
                       "it does not cut the hybrid table at one time boundary",
                       {describe_cut(*one), describe_cut(*other)}};
      }
    }
    for (std::size_t index = 0; index < cuts.size(); ++index) {
      cuts[index] = is_read_by(resolution.sources[index], *one) ? one->bound : cuts[index];
    }
  }
  return cuts;
}

Result<std::vector<Cuts>, Finding> cuts_by_rule(const History& history,
                                                const Resolution& resolution,
                                                std::span<const Coverage* const> coverages,
                                                std::span<const Exchange* const> chosen) {
  std::vector<Cuts> ways{Cuts(coverages.size())};
  if (!resolution.is_hybrid) {
    return ways;
  }
  const TwinSources twins(history, resolution, coverages);
  for (const TwinSources::Group& group : twins.groups) {
    const std::vector<TimeBound> allowed = twins.allowed_bounds(group);
    std::vector<Cuts> longer;
    const Exchange* stranger = nullptr;
    for (const TimeBound& bound : allowed) {
      const auto differs = std::ranges::find_if(chosen, [&](const Exchange* exchange) {
        return exchange->bound != bound && std::ranges::any_of(group, [&](std::size_t index) {
                 return is_read_by(resolution.sources[index], *exchange);
               });
      });
      if (differs != chosen.end()) {
        stranger = *differs;
        continue;
      }
      for (Cuts cuts : ways) {
        for (const std::size_t index : group) {
          cuts[index] = bound;
        }
        longer.push_back(std::move(cuts));
      }
    }
    if (longer.empty() && stranger != nullptr) {
      return Finding{
          Finding::Phase::boundary, Invariant::complete_or_flagged,
          fmt::format("its time boundary is {}, but its segments put it at {}",
                      stranger->bound ? stranger->bound->value : "missing", allowed.back().value)};
    }
    if (!allowed.empty()) {
      ways = std::move(longer);
    }
  }
  return ways;
}

}  // namespace cuvee::sim::check
