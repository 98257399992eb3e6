#include "broker/engine/multi_stage_rules.h"

#include <fmt/format.h>

#include <algorithm>

namespace cuvee {
namespace {

QueryError object_not_found(const std::string& name, std::string_view hint = {}) {
  return named_error(ErrorCode::table_does_not_exist,
                     fmt::format("Object '{}' not found{}", name, hint));
}

}  // namespace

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

QueryResult<NamedTable> look_up_in_one_database(const ClusterSnapshot& cluster,
                                                const TableReference& reference) {
  CUVEE_ASSIGN(const TableReference confined, within_one_database(reference));
  QueryResult<NamedTable> table = look_up_table(cluster, confined);
  if (table && (table->logical || !table->physical.empty())) {
    return table;
  }
  return object_not_found(reference.name);
}

void hide_lost_rows(QueryRoute& route) {
  std::erase_if(route.errors,
                [](const QueryError& error) { return error.code == ErrorCode::table_is_disabled; });
  for (RoutedMember& member : route.members) {
    member.unavailable.reset();
  }
}

double estimate_rows(const QueryRoute& route) {
  double rows = 0;
  for (const RoutedMember& member : route.members) {
    rows += member.routes->estimated_rows;
  }
  return rows;
}

QueryError report_failed_stage(const Harvest& harvest, BrokerResponse& response) {
  BrokerResponse single_stage;
  single_stage.statistics = response.statistics;
  harvest.report(single_stage);
  response.statistics = single_stage.statistics;
  response.statistics.servers_responded = response.statistics.servers_queried;

  const auto has = [&](ErrorCode code) {
    return std::ranges::count(single_stage.errors, code, &QueryError::code) > 0;
  };
  if (has(ErrorCode::query_cancellation)) {
    return *std::ranges::find(single_stage.errors, ErrorCode::query_cancellation,
                              &QueryError::code);
  }
  std::vector<std::string> causes;
  causes.reserve(single_stage.errors.size());
  for (const QueryError& error : single_stage.errors) {
    causes.push_back(error.message);
  }
  std::ranges::sort(causes);
  const auto silent = std::ranges::find(harvest.lapses, Lapse::Kind::silent, &Lapse::kind);
  const bool timed_out = silent != harvest.lapses.end() || has(ErrorCode::execution_timeout) ||
                         has(ErrorCode::scheduling_timeout);
  const Origin& origin = (silent != harvest.lapses.end() ? *silent : harvest.lapses[0]).origin;
  return named_error(
      timed_out ? ErrorCode::execution_timeout : ErrorCode::query_execution,
      fmt::format("Error dispatching query to server: {}, for table {} of cluster '{}': {}",
                  origin.server->id, origin.source->routes->table->name,
                  origin.source->request->cluster(), fmt::join(causes, "; ")));
}

void reword_for_multi_stage(std::vector<QueryError>& errors) {
  errors.erase(std::unique(errors.begin(), errors.end()), errors.end());
  for (QueryError& error : errors) {
    if (error.code == ErrorCode::segment_unavailable) {
      error.code = ErrorCode::server_segment_missing;
    }
  }
}

MultiStageStatistics multi_stage_statistics(const Plan& plan, const Workspace& work) {
  const RunUsage& usage = work.usage;
  return {.groups = static_cast<std::int64_t>(usage.groups),
          .join_limit_reached = usage.join_limit_reached,
          .max_rows_in_join = static_cast<std::int64_t>(usage.join_rows),
          .window_limit_reached = usage.window_limit_reached,
          .max_rows_in_window = static_cast<std::int64_t>(usage.window_rows),
          .max_rows_in_operator = static_cast<std::int64_t>(usage.operator_rows),
          .stage_stats_json = plan.stage_stats_json(work)};
}

}  // namespace cuvee
