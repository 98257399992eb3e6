#include "sim/check/search/shared_tables.h"

#include <algorithm>
#include <array>
#include <map>

#include "broker/base/text.h"

namespace cuvee::sim::check {
namespace {

/// What one reading has of one segment: nothing, one part, or a part for each replica.
using SegmentParts = std::vector<const ModelTable::Part*>;

bool was_read(const SegmentParts& parts) { return !parts.empty() && !parts[0]->server.empty(); }

bool show_the_same(const ModelTable::Part& one, const ModelTable::Part& other, bool hosts_matter) {
  const auto hides_rows = [](const ModelTable::Part& part) {
    return std::ranges::count(part.hidden, true) > 0;
  };
  return one.content == other.content && one.bound == other.bound &&
         (one.hidden == other.hidden || (!hides_rows(one) && !hides_rows(other))) &&
         (!hosts_matter || one.server == other.server || one.server.empty() ||
          other.server.empty());
}

/// `twins` are the places of the readings that have one table.
std::optional<ModelTable> share_table(std::span<const std::size_t> twins,
                                      std::span<const Reading> readings,
                                      std::span<const ModelTable* const> tables,
                                      bool hosts_matter) {
  ModelTable shared = *tables[twins[0]];
  if (twins.size() == 1) {
    return shared;
  }
  shared.parts.clear();
  // By cluster, table and segment, the parts of each twin.
  std::map<std::array<std::string_view, 3>, std::vector<SegmentParts>> segments;
  for (std::size_t twin = 0; twin < twins.size(); ++twin) {
    for (const ModelTable::Part& part : tables[twins[twin]]->parts) {
      segments.try_emplace({part.cluster, part.table, part.segment}, twins.size())
          .first->second[twin]
          .push_back(&part);
    }
  }
  for (const auto& [name, seen] : segments) {
    const SegmentParts& shown = *std::ranges::max_element(seen, {}, [](const SegmentParts& parts) {
      return std::pair(was_read(parts), parts.size());
    });
    bool suits_all = true;
    for (std::size_t twin = 0; twin < twins.size() && suits_all; ++twin) {
      const auto is_same = [&](const ModelTable::Part* one, const ModelTable::Part* other) {
        return show_the_same(*one, *other, hosts_matter);
      };
      const auto is_ruled_out = [&](const ModelTable::Part* part) {
        return readings[twins[twin]].rules_out(part->cluster, part->table, part->segment,
                                               *part->content);
      };
      suits_all = std::ranges::is_permutation(seen[twin], shown, is_same) ||
                  std::ranges::all_of(shown, is_ruled_out);
    }
    if (suits_all) {
      for (const ModelTable::Part* part : shown) {
        shared.parts.push_back(*part);
      }
    } else if (was_read(shown)) {
      return std::nullopt;
    }
  }
  return shared;
}

}  // namespace

std::optional<std::vector<ModelTable>> share_tables(std::span<const Reading> readings,
                                                    std::span<const ModelTable* const> tables,
                                                    bool hosts_matter) {
  std::map<std::string, std::vector<std::size_t>> by_name;
  for (std::size_t place = 0; place < tables.size(); ++place) {
    by_name[to_lower(tables[place]->name)].push_back(place);
  }
  std::vector<ModelTable> shared;
  for (const auto& [name, twins] : by_name) {
    std::optional<ModelTable> table = share_table(twins, readings, tables, hosts_matter);
    if (!table) {
      return std::nullopt;
    }
    shared.push_back(*std::move(table));
  }
  return shared;
}

}  // namespace cuvee::sim::check
