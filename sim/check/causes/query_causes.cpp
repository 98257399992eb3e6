#include "sim/check/causes/query_causes.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "broker/base/text.h"
#include "sim/check/causes/table_causes.h"
#include "sim/check/record/shard_call.h"

namespace cuvee::sim::check {
namespace {

/// A query may hold this many times the bytes of its replies before joins multiply its rows.
constexpr double memory_per_reply_byte = 1000;

Explanation ruled_by(Cause::Kind kind, std::string setting) {
  return caused_by({.kind = kind, .setting = std::move(setting)});
}

/// Whether the `query` config of a table that the query reads satisfies `holds`.
bool any_query_config(const Circumstances& run, const auto& holds) {
  for (const NamedSource& name : run.names()) {
    for (const Resolution& resolution : name.resolutions) {
      if (resolution.logical != nullptr && holds(resolution.logical->query)) {
        return true;
      }
    }
  }
  return std::ranges::any_of(run.sources(), [&](const SourceTable& source) {
    return source.history->moments().ever(
        run.view(source.cluster), [&](const TableMoment& moment) { return holds(moment.query); });
  });
}

/// A bound on the rows of any step. A correlated subquery may join each table with itself.
double most_rows(const Circumstances& run) {
  double rows = 2;
  for (const Exchange& exchange : *run.query.exchanges) {
    rows += static_cast<double>(exchange.row_count);
  }
  const auto readings = static_cast<double>(run.query.intent.tables.size());
  return std::pow(rows, std::max(2 * readings, 1.0)) *
         static_cast<double>(run.query.question.sql.size());
}

/// `reached` is the most rows that the response claims for such a step.
Explanation explain_row_limit(const Circumstances& run, const std::string& option,
                              std::int64_t configured, std::int64_t reached) {
  std::int64_t limit = 0;
  if (!absl::SimpleAtoi(run.option(to_lower(option)).value_or(""), &limit)) {
    limit = configured;
  }
  if (reached > limit && most_rows(run) > static_cast<double>(limit)) {
    return ruled_by(Cause::Kind::limit, option);
  }
  return Objection{fmt::format("no step had more rows than {}, which is {}", option, limit)};
}

Explanation explain_limit(const Circumstances& run, const QueryError& error) {
  const std::deque<Exchange>& exchanges = *run.query.exchanges;
  const MultiStageStatistics usage = run.response.multi_stage.value_or(MultiStageStatistics());
  const BrokerLimits& limits = run.facts.limits;
  if (says(error, "maxRowsInJoin")) {
    // A join stops at its limit, and claims no more rows than that.
    return explain_row_limit(run, "maxRowsInJoin", limits.join_rows, usage.max_rows_in_join + 1);
  }
  if (says(error, "maxRowsInWindow")) {
    return explain_row_limit(run, "maxRowsInWindow", limits.window_rows, usage.max_rows_in_window);
  }
  if (says(error, "numGroupsLimit")) {
    std::int64_t limit = 0;
    if (!absl::SimpleAtoi(run.option("numgroupslimit").value_or(""), &limit)) {
      limit = 100'000;
    }
    if (std::ranges::any_of(exchanges, [&](const Exchange& exchange) {
          return exchange.is_cut_short || std::cmp_greater_equal(exchange.row_count, limit);
        })) {
      return ruled_by(Cause::Kind::limit, "numGroupsLimit");
    }
    return Objection{fmt::format("no server had as many as {} groups", limit)};
  }
  double bytes = 1;
  for (const Exchange& exchange : exchanges) {
    bytes += static_cast<double>(exchange.reply_size);
  }
  const double rows =
      run.query.intent.tables.size() > 1 ? static_cast<double>(usage.max_rows_in_join) : 0;
  if (says(error, "memory") &&
      (bytes + rows) * memory_per_reply_byte > static_cast<double>(limits.query_bytes)) {
    return ruled_by(Cause::Kind::limit, "cuvee.broker.query.memory.bytes");
  }
  return Objection{"the query is far from every limit"};
}

Explanation explain_cancellation(const Circumstances& run, const QueryError& error) {
  // The invariant `cancellation` looks for the call that named the query.
  if (says(error, "Cancelled")) {
    return caused_by({.kind = Cause::Kind::cancel});
  }
  if (says(error, "response size")) {
    const auto limits_it = [](const QueryConfig& config) { return config.response_size.is_set(); };
    if (run.facts.limits_response_size || run.option("maxqueryresponsesizebytes") ||
        run.option("maxserverresponsesizebytes") || any_query_config(run, limits_it)) {
      return ruled_by(Cause::Kind::limit, "maxServerResponseSizeBytes");
    }
    return Objection{"nothing limits the size of its replies"};
  }
  if (const Trouble* stop = run.broker_trouble(Symptom::down)) {
    return caused_by({.kind = Cause::Kind::stopping_broker, .fault = fault_of(stop)});
  }
  return Objection{"nobody cancelled it, and the broker was not stopping"};
}

/// A controller that passes a query on gives this code too, if it loses the broker.
Explanation explain_internal_error(const Circumstances& run, const QueryError& error) {
  const QueryRecord& query = run.query;
  if (query.question.node == query.broker || !says(error, "did not answer")) {
    return run.facts.has_multi_stage
               ? Explanation(Objection{"the multi-stage engine is enabled"})
               : ruled_by(Cause::Kind::setting, "pinot.multistage.engine.enabled");
  }
  const Trouble* trouble = run.troubles.find({query.began, never}, [&](const Trouble& each) {
    return each.is_in(query.broker) || each.is_in(query.question.node) ||
           each.is_between(query.question.node, query.broker);
  });
  if (trouble == nullptr) {
    return Objection{"nothing stood between the controller and the broker"};
  }
  return caused_by({.kind = Cause::Kind::stopping_broker, .fault = fault_of(trouble)});
}

/// Whether a broker can read two tables' columns of one name as one. The second is the wider. A
/// null that is not stored as such can be found only under a default that real data does not hold.
bool can_be_unified(const Field& narrow, const Field& wide) {
  const auto is_plain = [](const Field& field) {
    return !field.declared_default && field.format.empty();
  };
  return is_plain(narrow) && is_plain(wide) && narrow.kind == wide.kind &&
         narrow.type == Type::int32 && wide.type == Type::int64;
}

/// Whether the tables behind one name differ in what the error is about, or one of them has just
/// changed so.
bool has_unlike_schemas(const Circumstances& run, const NamedSource& name,
                        const QueryError& error) {
  std::vector<const Schema*> schemas;
  std::set<std::string> time_columns;
  const auto add = [&](const std::string& cluster, std::string_view table, TimeWindow window) {
    const auto history = run.history.find(cluster);
    if (history == run.history.end() || !history->second.schemas.contains(table)) {
      return;
    }
    for (const auto& version :
         history->second.schemas.find(table)->second.during(window.from, window.until)) {
      if (version.value) {
        schemas.push_back(&*version.value);
      }
    }
  };
  for (const Resolution& resolution : name.resolutions) {
    if (const LogicalTableConfig* logical = resolution.logical) {
      add(run.facts.cluster, logical->name, run.view(run.facts.cluster));
      // A logical table without a schema takes a member's, even from a cluster that is not read.
      for (const auto& [member, settings] : logical->members) {
        for (const std::string& remote : run.facts.remotes) {
          add(remote, raw_table_name(member), run.view(remote));
        }
      }
    }
    for (const SourceTable& source : resolution.sources) {
      add(source.cluster, raw_table_name(source.table), run.view(source.cluster));
      if (const TableConfig* config = source.history->config()) {
        time_columns.insert(config->time_column);
      }
    }
  }
  const std::string column = text_between(error.message, "holds column '", "'").value_or("");
  // A call takes the widest type of its shards, where a logical table has a schema of its own.
  const bool may_widen = ShardCall::from_name(name.intent.table) || says(error, "for a null");
  return time_columns.size() > 1 || std::ranges::any_of(schemas, [&](const Schema* schema) {
           const Field* own = schema->find(column);
           const Field* first = schemas.front()->find(column);
           if (own == nullptr || first == nullptr) {
             return !std::ranges::is_permutation(schema->fields, schemas.front()->fields);
           }
           return *own != *first &&
                  !(may_widen && (can_be_unified(*own, *first) || can_be_unified(*first, *own)));
         });
}

bool has_foreign_member(const Resolution& resolution) {
  return resolution.logical != nullptr &&
         std::ranges::any_of(resolution.logical->members, [&](const auto& member) {
           return database_of(member.first) != database_of(resolution.logical->name);
         });
}

bool has_sampler(const Circumstances& run) {
  return std::ranges::any_of(run.sources(), [&](const SourceTable& source) {
    const TableConfig* config = source.history->config();
    return config != nullptr &&
           std::ranges::count(config->samplers, run.option("sampler").value_or("")) > 0;
  });
}

bool names_unsupported_column(const Circumstances& run, const QueryError& error) {
  const std::string column = text_between(error.message, "Column '", "'").value_or("");
  const auto has_it = [&](const std::optional<Schema>& schema) {
    return schema && schema->find_unsupported(column) != nullptr;
  };
  return std::ranges::any_of(run.sources(), [&](const SourceTable& source) {
    const auto& schemas = run.history.at(source.cluster).schemas;
    const auto stored = schemas.find(raw_table_name(source.table));
    return stored != schemas.end() && stored->second.ever(run.view(source.cluster), has_it);
  });
}

/// Finds what rules out a query whose text is right.
std::optional<Cause> find_obstacle(const Circumstances& run, const QueryError& error) {
  const auto setting = [](std::string name) {
    return Cause{.kind = Cause::Kind::setting, .setting = std::move(name)};
  };
  if (const std::optional<std::string> slip = text_between(error.message, "option '", "'");
      slip && run.option(to_lower(*slip)) && says(error, "Did you mean") &&
      !run.option(to_lower(text_between(error.message, "Did you mean ", "?").value_or("")))) {
    return setting(*slip);
  }
  if (run.facts.limits.response_rows < INT32_MAX && says(error, "exceeds maximum allowed")) {
    return setting("pinot.broker.query.response.limit");
  }
  if (says(error, "tableSamplers") && has_sampler(run)) {
    return setting("tableSamplers");
  }
  if (says(error, "which is not supported") && names_unsupported_column(run, error)) {
    return setting("a column of a type that is not supported");
  }
  if (says(error, "without json index") &&
      to_lower(run.query.question.sql).find("json_match") != std::string::npos) {
    return setting("jsonIndexColumns");
  }
  if (any_query_config(run,
                       [](const QueryConfig& own) { return !own.expression_overrides.empty(); })) {
    return setting("expressionOverrideMap");
  }
  for (const NamedSource& name : run.names()) {
    const std::string table = name.intent.full_table();
    if (says(error, "enableMultiClusterRouting") && run.query.intent.asks_remotes &&
        !ShardCall::from_name(name.intent.table) && !is_surely_logical(run, name.intent)) {
      return Cause{
          .kind = Cause::Kind::setting, .table = table, .setting = "enableMultiClusterRouting"};
    }
    if (std::ranges::any_of(name.resolutions, has_foreign_member)) {
      return Cause{
          .kind = Cause::Kind::setting, .table = table, .setting = "physicalTableConfigMap"};
    }
    if (named_cluster(error.message) && has_unlike_schemas(run, name, error)) {
      return Cause{.kind = Cause::Kind::unlike_schemas,
                   .cluster = *named_cluster(error.message),
                   .table = table};
    }
  }
  return find_older_server(run, error);
}

}  // namespace

std::optional<Cause> find_older_server(const Circumstances& run, const QueryError& error) {
  if (!says(error, "needs servers of Pinot")) {
    return std::nullopt;
  }
  for (const std::string& server : run.servers()) {
    if (says(error, run.topology.server_id(server) + " of cluster") && run.may_be_older(server)) {
      return Cause{.kind = Cause::Kind::older_server,
                   .cluster = std::string(cluster_of(server)),
                   .server = server};
    }
  }
  return std::nullopt;
}

bool may_be_invalid(const Circumstances& run, const QueryError& error) {
  const ClientQuery& question = run.query.question;
  return question.model.empty() || question.expected_errors.contains(to_number(error.code));
}

Explanation explain_refusal(const Circumstances& run, const QueryError& error) {
  if (error.code == ErrorCode::query_cancellation) {
    return explain_cancellation(run, error);
  }
  if (error.code == ErrorCode::internal) {
    return explain_internal_error(run, error);
  }
  Explanation found = Objection{"the query is valid: " + error.message};
  if (error.code == ErrorCode::resource_limit_exceeded) {
    found = explain_limit(run, error);
  } else if (error.code != ErrorCode::sql_parsing) {
    if (std::optional<Cause> obstacle = find_obstacle(run, error)) {
      found = caused_by(*std::move(obstacle));
    }
  }
  return !found && may_be_invalid(run, error) ? caused_by({.kind = Cause::Kind::invalid_query})
                                              : found;
}

}  // namespace cuvee::sim::check
