#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "broker/base/probe.h"
#include "broker/base/text.h"
#include "broker/bind/resolver.h"
#include "broker/engine/multi_stage_rules.h"
#include "broker/engine/query_run.h"
#include "broker/sql/errors.h"

// The part of a query's run that reads cluster(), clusterAllReplicas() and the system tables.

namespace cuvee {
namespace {

/// An option as ClickHouse writes it, or as Pinot would.
QueryResult<bool> read_switch(const QueryOptions& options, std::string_view name) {
  const auto found = options.find(name);
  const std::string value = found == options.end() ? "0" : to_lower(found->second);
  if (value != "0" && value != "1" && value != "true" && value != "false") {
    return named_error(ErrorCode::query_validation,
                       fmt::format("{} must be 0 or 1, got: {}", name, found->second));
  }
  return value == "1" || value == "true";
}

ShardedTable::Part part_of(SystemRows rows, std::shared_ptr<const Schema> schema) {
  return {{.schema = std::move(schema), .errors = std::move(rows.errors)}, std::move(rows.makers)};
}

bool is_about_contact(const QueryError& error) {
  return error.code == ErrorCode::remote_cluster_unavailable;
}

}  // namespace

bool QueryRun::is_in_system(const std::string& table) const {
  const std::string& own =
      settings_.is_multi_stage && settings_.database ? *settings_.database : request_.database;
  return federation_.policy != Policy::pinot &&
         equals_ignoring_case(without_database(table) == table ? own : database_of(table),
                              system_database);
}

QueryResult<std::string> QueryRun::route_source(const ast::Source& source) {
  if (!source.call && !is_in_system(source.table)) {
    return route(source.table);
  }
  if (federation_.policy == Policy::pinot) {
    return invalid_at("Pinot's broker has neither cluster() nor clusterAllReplicas(), called",
                      source.position);
  }
  ShardedTable table{.skips_unavailable = true};
  std::string key = source.table;
  bool skips_unused = false;
  if (source.call) {
    const ShardLists& lists = engine_.settings().shards;
    CUVEE_ASSIGN(const std::string list, lists.resolve(source.call->list));
    CUVEE_ASSIGN(table.skips_unavailable,
                 read_switch(statement_.options, "skip_unavailable_shards"));
    CUVEE_ASSIGN(skips_unused, read_switch(statement_.options, "optimize_skip_unused_shards"));
    table.shards = lists.lists.at(list);
    if (settings_.is_multi_stage) {
      key = fmt::format("{}({}, {})", source.call->all_replicas ? "clusterAllReplicas" : "cluster",
                        list, source.table);
    }
  }
  if (!routes_.contains(key)) {
    CUVEE_ASSIGN(QueryRoute whole, is_in_system(source.table) ? read_system_table(source, table)
                                                              : route_call(source, table));
    routes_[key] = std::move(whole);
    sharded_[key] = std::move(table);
  }
  if (!source.call || !source.call->sharding_key || !routes_[key].schema) {
    return key;
  }
  CUVEE_ASSIGN(ShardingKey bound,
               ShardingKey::bind(*source.call->sharding_key, source.table, *routes_[key].schema));
  if (!skips_unused) {
    return key;
  }
  // Another call may name the same table with another key, or with none.
  std::string keyed = settings_.is_multi_stage ? key + " by " + to_string(bound.expression()) : key;
  routes_.try_emplace(keyed, routes_[key]);
  sharded_.try_emplace(keyed, sharded_[key]).first->second.key = std::move(bound);
  return keyed;
}

QueryResult<QueryRoute> QueryRun::route_call(const ast::Source& source, ShardedTable& table) {
  CUVEE_ASSIGN(const TableReference reference, settings_.is_multi_stage
                                                   ? within_one_database(reference_to(source.table))
                                                   : reference_to(source.table));
  CUVEE_ASSIGN(const std::vector<NamedTable> found,
               look_up_in_shards(federation_, table.shards, reference));
  // Shards may spell it differently, and each spelling is a table to the access rules.
  std::set<std::string> names;
  for (const NamedTable& named : found) {
    if (named.logical || !named.physical.empty()) {
      names.insert(named.name);
    }
  }
  if (names.empty()) {
    names.insert(found[0].name);
  }
  for (const std::string& name : names) {
    CUVEE_TRY(check_access(name, source.table));
  }
  CUVEE_ASSIGN(std::vector<QueryRoute> routes,
               route_shards(federation_, table.shards, found, engine_.settings().assignment,
                            source.call->all_replicas));
  for (const std::string& name : names) {
    // The quotas are those of the local table of that name, if there is one.
    CUVEE_ASSIGN(
        const NamedTable local,
        look_up_table(*federation_.local.snapshot, {.name = name, .name_case = NameCase::exact}));
    CUVEE_TRY(engine_.quotas().admit(running_, federation_.local.snapshot, local, runtime_.now()));
    note_queried(name);
  }

  QueryRoute whole{.schema = common_schema(routes)};
  const bool has_own_numbers =
      whole.schema && whole.schema->find_ignoring_case(shard_number_column.name) != nullptr;
  for (QueryRoute& route : routes) {
    for (RoutedMember& member : route.members) {
      member.shard_number = has_own_numbers ? std::nullopt : member.shard_number;
      whole.members.push_back(member);
    }
    whole.timeout_ms = std::max(whole.timeout_ms, route.timeout_ms);
    if (!whole.schema) {
      std::ranges::copy(set_aside_missing(route.errors), std::back_inserter(whole.errors));
    }
    table.parts.push_back({std::move(route)});
  }
  return whole;
}

QueryResult<QueryRoute> QueryRun::read_system_table(const ast::Source& source,
                                                    ShardedTable& table) {
  const std::string name = without_database(source.table) == source.table
                               ? fmt::format("{}.{}", system_database, source.table)
                               : source.table;
  const std::shared_ptr<const Schema> schema = SystemTables::schema_of(name);
  if (!schema) {
    return named_error(ErrorCode::table_does_not_exist,
                       fmt::format("The database system is reserved. It has clusters, macros, one "
                                   "and segments, but no '{}'",
                                   without_database(name)));
  }
  CUVEE_TRY(check_access(schema->name, source.table));
  // Whichever database the request is in, it must be in one.
  CUVEE_ASSIGN(const TableReference own,
               within_one_database(reference_to(std::string(without_database(name)))));
  const SystemTables system{engine_, federation_, own.header_database, request_.may_read};
  if (source.call) {
    CUVEE_ASSIGN(std::vector<SystemRows> shards,
                 system.read_shards(schema->name, table.shards, source.call->all_replicas));
    for (SystemRows& rows : shards) {
      table.parts.push_back(part_of(std::move(rows), schema));
    }
  } else {
    table.parts.push_back(part_of(system.read(schema->name), schema));
  }
  note_queried(schema->name);
  return QueryRoute{.schema = schema};
}

QueryStatus QueryRun::add_shards(std::size_t leaf, const Leaf& request, const ShardedTable& table) {
  const std::vector<bool> is_used = table.key && request.filter
                                        ? table.key->shards_used(*request.filter, table.shards)
                                        : std::vector(table.parts.size(), true);
  for (std::size_t shard = 0; shard < table.parts.size(); ++shard) {
    QueryRoute route = table.parts[shard].route;
    if (!is_used[shard]) {
      CUVEE_PROBE("shards.skipped_by_key");
      for (const RoutedMember& member : route.members) {
        response_.statistics.segments_pruned_by_broker +=
            static_cast<std::int64_t>(count_segments(*member.routes));
      }
      continue;
    }
    const bool is_missing = std::ranges::any_of(route.errors, is_about_contact);
    route.errors = set_aside_missing(std::move(route.errors));
    const std::size_t errors_before = response_.errors.size();
    CUVEE_TRY(add_sources(leaf, request, route));
    if (!table.skips_unavailable && (is_missing || response_.errors.size() > errors_before)) {
      lacks_shard_ = true;
    }
    for (const RowMaker& rows : table.parts[shard].own_rows) {
      own_reads_.push_back({leaf, request, rows});
    }
  }
  return {};
}

std::vector<QueryError> QueryRun::set_aside_missing(std::vector<QueryError> errors) {
  for (const QueryError& error : errors) {
    if (is_about_contact(error) && std::ranges::count(missing_clusters_, error) == 0) {
      missing_clusters_.push_back(error);
    }
  }
  // By the cluster's name, which is the first thing in quotes.
  std::ranges::sort(missing_clusters_, {}, [](const QueryError& error) {
    return std::string_view(error.message).substr(error.message.find('\''));
  });
  std::erase_if(errors, is_about_contact);
  return errors;
}

bool QueryRun::voids_answer(const Plan& plan, const Harvest& harvest) const {
  return lacks_shard_ || std::ranges::any_of(harvest.lapses, [&](const Lapse& lapse) {
           const auto table = sharded_.find(plan.leaves()[lapse.origin.source->leaf].table);
           return table == sharded_.end() ? settings_.is_multi_stage
                                          : !table->second.skips_unavailable;
         });
}

}  // namespace cuvee
