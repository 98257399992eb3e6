#include <algorithm>
#include <set>

#include "sim/explore/queries/shard_calls.h"
#include "sim/explore/scenarios/shadow_state.h"
#include "sim/explore/shrink/reductions.h"

namespace cuvee::sim {
namespace {

/// Takes tables that no cluster has any more out of the logical tables.
void drop_members_of(Scenario& scenario, const std::vector<TableSpec>& removed) {
  for (LogicalTableSpec& logical : scenario.logical_tables) {
    std::erase_if(logical.members, [&](const LogicalTableSpec::Member& member) {
      const auto is_among = [&](const std::vector<TableSpec>& tables) {
        return std::ranges::any_of(tables,
                                   [&](const auto& one) { return stands_for(member, one.name); });
      };
      return is_among(removed) &&
             std::ranges::none_of(scenario.clusters, is_among, &ClusterSpec::tables);
    });
  }
  std::erase_if(scenario.logical_tables, [](const auto& table) { return table.members.empty(); });
}

void remove_cluster(Scenario& scenario, std::size_t index) {
  const ClusterSpec removed = std::move(scenario.clusters[index]);
  scenario.clusters.erase(scenario.clusters.begin() + index);
  for (ClusterSpec& cluster : scenario.clusters) {
    if (cluster.remotes) {
      std::erase(*cluster.remotes, removed.name);
    }
  }
  drop_members_of(scenario, removed.tables);
  forget_shard(scenario, removed.name);
}

void set_replicas(TableSpec& table, int replicas) {
  table.replicas = replicas;
  if (!table.table_config.is_null()) {
    Json& segments = table.table_config["segmentsConfig"];
    segments["replication"] = std::to_string(replicas);
    segments.erase("replicasPerPartition");
  }
}

void reduce_table(const TableSpec& table, std::size_t cluster, std::size_t index,
                  std::vector<Reduction>& out) {
  const auto add_if = [&](bool applies, std::function<void(TableSpec&)> change) {
    if (applies) {
      out.emplace_back(
          [=](Scenario& scenario) { change(scenario.clusters[cluster].tables[index]); });
    }
  };
  out.emplace_back([=](Scenario& scenario) {
    auto& tables = scenario.clusters[cluster].tables;
    const std::vector<TableSpec> removed = {std::move(tables[index])};
    tables.erase(tables.begin() + index);
    drop_members_of(scenario, removed);
  });
  add_if(!table.table_config.is_null(), [](TableSpec& spec) { spec.table_config = nullptr; });
  add_if(table.segments > 2, [](TableSpec& spec) { spec.segments /= 2; });
  add_if(table.segments > 1, [](TableSpec& spec) { --spec.segments; });
  add_if(table.replicas > 1, [](TableSpec& spec) { set_replicas(spec, spec.replicas - 1); });
}

void reduce_cluster(const ClusterSpec& cluster, std::size_t index, std::vector<Reduction>& out) {
  const auto add_if = [&](bool applies, std::function<void(ClusterSpec&)> change) {
    if (applies) {
      out.emplace_back([=](Scenario& scenario) { change(scenario.clusters[index]); });
    }
  };
  for (std::size_t table = 0; table < cluster.tables.size(); ++table) {
    reduce_table(cluster.tables[table], index, table, out);
  }
  add_if(cluster.zookeepers > 1, [](ClusterSpec& spec) { spec.zookeepers = 1; });
  add_if(cluster.brokers > 1, [](ClusterSpec& spec) { --spec.brokers; });
  add_if(cluster.servers > 1, [](ClusterSpec& spec) { --spec.servers; });
  add_if(cluster.remotes.has_value(), [](ClusterSpec& spec) { spec.remotes.reset(); });
  for (const auto& setting : cluster.config) {
    add_if(true, [key = setting.first](ClusterSpec& spec) { spec.config.erase(key); });
  }
}

/// Removes the column from every table and load, so that the members of one logical table stay
/// alike.
void remove_column(Scenario& scenario, const std::string& name) {
  const auto remove_from = [&name](Batch& rows) {
    if (const auto index = rows.find(name)) {
      rows.names.erase(rows.names.begin() + *index);
      rows.columns.erase(rows.columns.begin() + *index);
    }
  };
  for (ClusterSpec& cluster : scenario.clusters) {
    for (TableSpec& table : cluster.tables) {
      table.schema_json = nullptr;
      std::erase_if(table.schema.fields, [&](const Field& field) { return field.name == name; });
      remove_from(table.rows);
    }
  }
  for (Step& step : scenario.steps) {
    if (auto* load = std::get_if<LoadStep>(&step.action)) {
      remove_from(load->rows);
    }
  }
}

void remove_rows(Batch& rows, Span span) {
  Batch kept = rows.slice(0, span.begin);
  kept.append_all(rows.slice(span.end, rows.row_count()));
  rows = std::move(kept);
}

}  // namespace

std::vector<Reduction> smaller_federation(const Scenario& scenario) {
  std::vector<Reduction> out;
  for (std::size_t index = 0; scenario.clusters.size() > 1 && index < scenario.clusters.size();
       ++index) {
    out.emplace_back([index](Scenario& smaller) { remove_cluster(smaller, index); });
  }
  for (std::size_t index = 0; index < scenario.logical_tables.size(); ++index) {
    out.emplace_back([index](Scenario& smaller) {
      smaller.logical_tables.erase(smaller.logical_tables.begin() + index);
    });
  }
  for (std::size_t index = 0; index < scenario.clusters.size(); ++index) {
    reduce_cluster(scenario.clusters[index], index, out);
  }
  for (const auto& setting : scenario.config) {
    out.emplace_back([key = setting.first](Scenario& smaller) { smaller.config.erase(key); });
  }
  const NetworkSpec& network = scenario.network;
  if (network.local || network.remote || network.jitter_percent || network.split_percent) {
    out.emplace_back([](Scenario& smaller) { smaller.network = {}; });
  }
  return out;
}

std::vector<Reduction> fewer_rows(const Scenario& scenario) {
  // Past this many tries for one table, the halves that succeed will have made it smaller.
  static constexpr std::size_t spans_max = 64;
  const auto spans_of = [](const Batch& rows) {
    std::vector<Span> spans = halving_spans(rows.row_count());
    spans.resize(std::min(spans.size(), spans_max));
    return spans;
  };
  std::vector<Reduction> out;
  std::set<std::string> columns;
  for (std::size_t cluster = 0; cluster < scenario.clusters.size(); ++cluster) {
    for (std::size_t index = 0; index < scenario.clusters[cluster].tables.size(); ++index) {
      const Batch& rows = scenario.clusters[cluster].tables[index].rows;
      columns.insert(rows.names.begin(), rows.names.end());
      for (const Span span : spans_of(rows)) {
        out.emplace_back([=](Scenario& smaller) {
          TableSpec& table = smaller.clusters[cluster].tables[index];
          remove_rows(table.rows, span);
          table.segments = std::clamp<int>(table.rows.row_count(), 1, table.segments);
        });
      }
    }
  }
  for (std::size_t index = 0; index < scenario.steps.size(); ++index) {
    if (const auto* load = std::get_if<LoadStep>(&scenario.steps[index].action)) {
      for (const Span span : spans_of(load->rows)) {
        out.emplace_back([=](Scenario& smaller) {
          remove_rows(std::get<LoadStep>(smaller.steps[index].action).rows, span);
        });
      }
    }
  }
  for (const std::string& name : columns) {
    // Without a column that it names, a valid query would be refused, which is another failure.
    const auto names_it = [&name](const Step& step) {
      const auto* query = std::get_if<QueryStep>(&step.action);
      return query != nullptr && query->sql.find(name) != std::string::npos;
    };
    if (std::ranges::none_of(scenario.steps, names_it)) {
      out.emplace_back([name](Scenario& smaller) { remove_column(smaller, name); });
    }
  }
  return out;
}

}  // namespace cuvee::sim
