#include "broker/engine/resolve.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "broker/base/text.h"
#include "broker/bind/resolver.h"
#include "broker/sql/errors.h"

namespace cuvee {
namespace {

QueryError object_not_found(const std::string& name, std::string_view hint = {}) {
  return named_error(ErrorCode::table_does_not_exist,
                     fmt::format("Object '{}' not found{}", name, hint));
}

/// The multi-stage rule: the header and the option must agree on a database, and a table outside it
/// is not found. It gives the reference with that database as its header.
QueryResult<TableReference> within_one_database(const TableReference& reference) {
  const std::string& header = reference.header_database;
  const std::string database = reference.option_database.value_or(header);
  if (!header.empty() && database != header) {
    return named_error(
        ErrorCode::query_validation,
        fmt::format("Database context mismatch : from headers '{}', from query options '{}'",
                    header, database));
  }
  const std::string own(database.empty() ? default_database : database);
  if (reference.name.find('.') != std::string::npos &&
      !qualify_table_name(reference.name, own, reference.name_case)) {
    return object_not_found(reference.name,
                            fmt::format(": a multi-stage query reads one database, here '{}'. "
                                        "Choose it with the Database header or SET database",
                                        own));
  }
  return TableReference{
      .name = reference.name, .header_database = own, .name_case = reference.name_case};
}

/// Reads an option that ClickHouse would write as 0 or 1, and Pinot as false or true.
QueryResult<bool> read_switch(const std::optional<std::string>& text, std::string_view name) {
  const std::string value = to_lower(text.value_or("0"));
  if (value != "0" && value != "1" && value != "true" && value != "false") {
    return named_error(ErrorCode::query_validation,
                       fmt::format("{} must be 0 or 1, got: {}", name, *text));
  }
  return value == "1" || value == "true";
}

class SourceResolver {
 public:
  SourceResolver(const StageInput& input, ResolvedQuery& resolved)
      : input_(input),
        federation_(input.federation),
        is_multi_stage_(input.settings.is_multi_stage),
        resolved_(resolved) {}

  /// Gives the table's key. A table is routed once, however often the query names it.
  QueryResult<std::string> resolve(const ast::Source& source) {
    if (source.call) {
      return resolve_call(source);
    }
    if (!is_in_system(source.table)) {
      return resolve_plain(source.table);
    }
    if (!resolved_.tables.contains(source.table)) {
      ResolvedTable table{.tolerance = Loss::Tolerance::skipped};
      CUVEE_TRY(read_system_table(source, table));
      resolved_.tables[source.table] = std::move(table);
    }
    return source.table;
  }

 private:
  [[nodiscard]] TableReference reference_to(const std::string& table) const {
    const bool has_option =
        is_multi_stage_ || !federation_.habits.ignores_single_stage_database_option;
    return {.name = table,
            .header_database = input_.request.database,
            .option_database = has_option ? input_.settings.database : std::nullopt,
            .name_case = input_.engine.settings().name_case};
  }

  [[nodiscard]] QueryResult<TableReference> reference_in_dialect(const std::string& table) const {
    return is_multi_stage_ ? within_one_database(reference_to(table)) : reference_to(table);
  }

  [[nodiscard]] bool is_in_system(const std::string& table) const {
    const std::optional<std::string>& chosen = input_.settings.database;
    const std::string& own = is_multi_stage_ && chosen ? *chosen : input_.request.database;
    return !federation_.habits.lacks_cluster_functions &&
           equals_ignoring_case(without_database(table) == table ? own : database_of(table),
                                system_database);
  }

  QueryResult<std::string> resolve_plain(const std::string& written) {
    CUVEE_ASSIGN(const TableReference reference, reference_in_dialect(written));
    CUVEE_ASSIGN(NamedTable named, look_up_table(*federation_.local.snapshot, reference));
    if (is_multi_stage_ && !named.logical && named.physical.empty()) {
      // A caller without a grant is refused alike, whether or not the table exists.
      resolved_.uses.push_back({written, named.name});
      return object_not_found(written);
    }
    // One half of a hybrid table is another table than the whole.
    const bool is_half = table_type_of(written) && named.physical.size() == 1;
    std::string key = !is_multi_stage_ ? written : (is_half ? named.physical[0]->name : named.name);
    if (resolved_.tables.contains(key)) {
      return key;
    }
    TableUse& use = resolved_.uses.emplace_back(TableUse{written, named.name});
    const bool across_clusters = input_.settings.across_clusters;
    std::ranges::move(missing_clusters(federation_, named, across_clusters),
                      std::back_inserter(resolved_.losses));
    CUVEE_ASSIGN(
        QueryRoute route,
        route_table(federation_, named, input_.engine.settings().assignment, across_clusters));
    if (federation_.habits.hides_multi_stage_losses && is_multi_stage_ && named.logical &&
        route.schema) {
      std::erase_if(route.losses,
                    [](const Loss& loss) { return loss.kind == Loss::Kind::table_disabled; });
      std::ranges::for_each(route.members,
                            [](RoutedMember& member) { member.unavailable.reset(); });
    }
    use.is_routed = true;
    use.charged = std::move(named);
    resolved_.tables[key] = {.route = route, .parts = {{route}}};
    return key;
  }

  QueryResult<std::string> resolve_call(const ast::Source& source) {
    if (federation_.habits.lacks_cluster_functions) {
      return invalid_at("Pinot's broker has neither cluster() nor clusterAllReplicas(), called",
                        source.position);
    }
    const ShardLists& lists = input_.engine.settings().shards;
    CUVEE_ASSIGN(const std::string list, lists.resolve(source.call->list));
    CUVEE_ASSIGN(const bool skips_unavailable,
                 read_switch(input_.settings.skip_unavailable_shards, "skip_unavailable_shards"));
    CUVEE_ASSIGN(const bool skips_unused,
                 read_switch(input_.settings.skip_unused_shards, "optimize_skip_unused_shards"));
    const char* function = source.call->all_replicas ? "clusterAllReplicas" : "cluster";
    std::string key =
        is_multi_stage_ ? fmt::format("{}({}, {})", function, list, source.table) : source.table;
    std::map<std::string, ResolvedTable>& tables = resolved_.tables;
    if (!tables.contains(key)) {
      ResolvedTable table{
          .tolerance = skips_unavailable ? Loss::Tolerance::skipped : Loss::Tolerance::fatal,
          .shards = lists.lists.at(list)};
      CUVEE_TRY(is_in_system(source.table) ? read_system_table(source, table)
                                           : route_call(source, table));
      tables[key] = std::move(table);
    }
    const std::shared_ptr<const Schema> schema = tables[key].route.schema;
    if (!source.call->sharding_key || !schema) {
      return key;
    }
    CUVEE_ASSIGN(ShardingKey bound,
                 ShardingKey::bind(*source.call->sharding_key, source.table, *schema));
    if (!skips_unused) {
      return key;
    }
    // Another call may name the same table with another key, or with none.
    std::string keyed = is_multi_stage_ ? key + " by " + to_string(bound.expression()) : key;
    tables.try_emplace(keyed, tables[key]).first->second.key = std::move(bound);
    return keyed;
  }

  QueryStatus route_call(const ast::Source& source, ResolvedTable& table) {
    CUVEE_ASSIGN(const TableReference reference, reference_in_dialect(source.table));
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
      resolved_.uses.push_back({source.table, name});
    }
    CUVEE_ASSIGN(std::vector<QueryRoute> routes,
                 route_shards(federation_, table.shards, found, input_.engine.settings().assignment,
                              source.call->all_replicas));
    for (TableUse& use : std::span(resolved_.uses).last(names.size())) {
      use.is_routed = true;
      // A query on one half of a table counts against that half's quota alone.
      const std::optional<TableType> half = table_type_of(source.table);
      const std::string name = half ? with_table_type(use.name, *half) : use.name;
      CUVEE_ASSIGN(use.charged, look_up_table(*federation_.local.snapshot,
                                              {.name = name, .name_case = NameCase::exact}));
    }

    QueryRoute& whole = table.route;
    whole.schema = common_schema(routes);
    const bool has_own_numbers =
        whole.schema && whole.schema->find_ignoring_case(shard_number_column.name) != nullptr;
    for (QueryRoute& route : routes) {
      for (RoutedMember& member : route.members) {
        member.shard_number = has_own_numbers ? std::nullopt : member.shard_number;
        whole.members.push_back(member);
      }
      whole.timeout_ms = std::max(whole.timeout_ms, route.timeout_ms);
      whole.losses.insert(whole.losses.end(), route.losses.begin(), route.losses.end());
      table.parts.push_back({std::move(route)});
    }
    return {};
  }

  QueryStatus read_system_table(const ast::Source& source, ResolvedTable& table) {
    const std::string name = without_database(source.table) == source.table
                                 ? fmt::format("{}.{}", system_database, source.table)
                                 : source.table;
    const std::shared_ptr<const Schema> schema = SystemTables::schema_of(name);
    if (!schema) {
      return named_error(
          ErrorCode::table_does_not_exist,
          fmt::format("The database system is reserved. It has clusters, macros, one "
                      "and segments, but no '{}'",
                      without_database(name)));
    }
    TableUse& use = resolved_.uses.emplace_back(TableUse{source.table, schema->name});
    // Whichever database the request is in, it must be in one.
    CUVEE_ASSIGN(const TableReference own,
                 within_one_database(reference_to(std::string(without_database(name)))));
    const SystemTables system{input_.engine, federation_, own.header_database,
                              input_.request.may_read};
    CUVEE_ASSIGN(std::vector<SystemRows> parts,
                 source.call
                     ? system.read_shards(schema->name, table.shards, source.call->all_replicas)
                     : std::vector{system.read(schema->name)});
    for (SystemRows& rows : parts) {
      table.parts.push_back(
          {{.schema = schema, .losses = std::move(rows.losses)}, std::move(rows.makers)});
    }
    table.route.schema = schema;
    use.is_routed = true;
    return {};
  }

  const StageInput& input_;
  const FederationView& federation_;
  const bool is_multi_stage_;
  ResolvedQuery& resolved_;
};

}  // namespace

ResolvedQuery resolve_tables(const StageInput& input,
                             std::span<const ast::Source* const> references) {
  ResolvedQuery resolved;
  SourceResolver resolver(input, resolved);
  for (const ast::Source* source : references) {
    const QueryResult<std::string> key = resolver.resolve(*source);
    if (!key) {
      resolved.status = key.error();
      break;
    }
    resolved.keys[source->position] = *key;
    if (const QueryRoute& route = resolved.tables.at(*key).route; !route.schema) {
      resolved.losses.insert(resolved.losses.end(), route.losses.begin(), route.losses.end());
      CUVEE_ASSERT(!resolved.losses.empty(), "a table has a schema unless all of it is lost");
      resolved.has_schemas = false;
      break;
    }
  }
  return resolved;
}

}  // namespace cuvee
