#include "sim/whatif/study.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "broker/data/json_cell.h"
#include "broker/helix/table_name.h"

namespace cuvee::sim {
namespace {

/// Adds each row as text, with its columns in the order of their names.
void add_row_texts(std::set<std::string>& texts, const Schema& schema, const Batch& rows) {
  std::map<std::string, std::size_t> columns;
  for (std::size_t index = 0; index < std::min(schema.fields.size(), rows.columns.size());
       ++index) {
    columns[schema.fields[index].name] = index;
  }
  for (std::size_t row = 0; row < rows.row_count(); ++row) {
    std::string text;
    for (const auto& [name, index] : columns) {
      text += ',' + to_json_text(rows.columns[index].value(row));
    }
    texts.insert(std::move(text));
  }
}

std::set<std::string> rows_held(const Scenario& scenario, const ClusterSpec& cluster,
                                const TableSpec& table) {
  std::set<std::string> texts;
  add_row_texts(texts, table.schema, table.rows);
  for (const Step& step : scenario.steps) {
    const auto* load = std::get_if<LoadStep>(&step.action);
    if (load != nullptr && load->cluster == cluster.name && load->table == table.name) {
      add_row_texts(texts, table.schema, load->rows);
    }
  }
  return texts;
}

/// `member` is a table's name with its type.
void check_member(const Scenario& scenario, const LogicalTableSpec& logical,
                  const std::string& member, std::vector<std::string>& warnings) {
  std::map<std::string, std::vector<std::size_t>> holders;
  for (std::size_t index = 0; index < scenario.clusters.size(); ++index) {
    const ClusterSpec& cluster = scenario.clusters[index];
    if (const auto table = std::ranges::find(cluster.tables, member, &TableSpec::name);
        table != cluster.tables.end()) {
      for (const std::string& row : rows_held(scenario, cluster, *table)) {
        holders[row].push_back(index);
      }
    }
  }
  std::size_t copied = 0;
  std::map<std::size_t, std::string> clusters;
  for (const auto& [row, indexes] : holders) {
    if (indexes.size() > 1) {
      ++copied;
      for (const std::size_t index : indexes) {
        clusters[index] = scenario.clusters[index].name;
      }
    }
  }
  if (copied > 0) {
    std::string names;
    for (const auto& [index, name] : clusters) {
      names += (names.empty() ? "" : index == clusters.rbegin()->first ? " and " : ", ") + name;
    }
    warnings.push_back(fmt::format(
        "The logical table {} counts rows more than once: its member {} holds the same rows in {} "
        "({} of its {} distinct rows). If these are copies, write {{table: {}, multiCluster: "
        "false}}.",
        logical.name, member, names, copied, holders.size(), raw_table_name(member)));
  }
}

}  // namespace

std::vector<std::string> warn_of_copied_rows(const Scenario& scenario) {
  std::vector<std::string> warnings;
  for (const LogicalTableSpec& logical : scenario.logical_tables) {
    for (const LogicalTableSpec::Member& member : logical.members) {
      for (const TableType type : {TableType::offline, TableType::realtime}) {
        if (member.multi_cluster.value_or(true) &&
            table_type_of(member.table).value_or(type) == type) {
          check_member(scenario, logical, with_table_type(raw_table_name(member.table), type),
                       warnings);
        }
      }
    }
  }
  return warnings;
}

}  // namespace cuvee::sim
