#include "sim/check/invariants/access.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "broker/base/text.h"
#include "sim/check/model/resolution.h"

namespace cuvee::sim::check {
namespace {

/// Whether the error depends on a table's existence, state or columns.
bool tells_of_a_table(const QueryError& error) {
  using enum ErrorCode;
  constexpr ErrorCode telling[] = {
      table_does_not_exist,    table_is_disabled, segment_unavailable,       server_segment_missing,
      broker_resource_missing, unknown_column,    remote_cluster_unavailable};
  return std::ranges::count(telling, error.code) > 0;
}

/// Finds the names of tables that a user is not to learn of. A request may be told of the tables
/// that it names itself, and of the members of those that are logical.
class SecretFinder {
 public:
  SecretFinder(const History& history, const BrokerFacts& broker, const User& user,
               std::span<const TableMention> named)
      : history_(history), user_(user) {
    for (const TableMention& mention : named) {
      const std::string table(raw_table_name(mention.name));
      told_.insert(to_lower(table));
      const Intent intent{.database = std::string(database_of(table)),
                          .table = std::string(without_database(table))};
      for (const Resolution& resolution : resolve_table(history, broker, intent, all_time)) {
        for (const SourceTable& source : resolution.sources) {
          told_.insert(to_lower(raw_table_name(source.table)));
        }
      }
    }
  }

  /// A name without a type could be a common word, so it counts only in quotes.
  [[nodiscard]] std::optional<std::string> find_in(std::string_view text) const {
    const auto is_letter = [](char letter) {
      return absl::ascii_isalnum(letter) || letter == '_' || letter == '.' || letter == '-';
    };
    for (const auto* at = text.begin(); at != text.end();) {
      const auto* first = std::find_if(at, text.end(), is_letter);
      at = std::find_if_not(first, text.end(), is_letter);
      std::string word(first, at - (at != first && at[-1] == '.' ? 1 : 0));
      const bool is_quoted = first != text.begin() && first[-1] == '\'';
      if ((is_quoted || table_type_of(word)) && is_secret(word)) {
        return word;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_secret(const std::string& name) const {
    return !user_.may_read(name) && !told_.contains(to_lower(raw_table_name(name))) &&
           std::ranges::any_of(history_, [&](const auto& entry) {
             const ClusterHistory& cluster = entry.second;
             const auto is_hidden = [&](const char* suffix) {
               return cluster.tables.contains(name + suffix) && !user_.may_read(name + suffix);
             };
             return cluster.logical_tables.contains(name) || is_hidden("") ||
                    is_hidden("_OFFLINE") || is_hidden("_REALTIME");
           });
  }

 private:
  const History& history_;
  const User& user_;
  std::set<std::string> told_;  ///< In lower case, without types.
};

/// The texts of a response that could name a table. Those that the query holds are left out.
std::vector<std::string> texts_shown(const QueryRecord& query, const BrokerResponse& response) {
  std::vector<std::string> texts;
  texts.reserve(response.errors.size() + response.tables_queried.size());
  for (const QueryError& error : response.errors) {
    texts.push_back(error.message);
  }
  for (const std::string& table : response.tables_queried) {
    texts.push_back("'" + table);
  }
  // The cells of a plan or a system table are the broker's own words.
  if (response.rows && query.exchanges->empty()) {
    for (const Column& column : response.rows->columns) {
      for (std::size_t row = 0; column.type() == Type::string && row < column.size(); ++row) {
        texts.emplace_back(column.text(row));
      }
    }
  }
  return texts;
}

std::optional<std::string> check_secrets(const SecretFinder& secrets, const User& user,
                                         std::span<const std::string> texts,
                                         std::string_view request) {
  for (const std::string& text : texts) {
    if (const auto name = secrets.find_in(text); name && request.find(*name) == request.npos) {
      return fmt::format("it names {}, which {} may not read", *name, user.name);
    }
  }
  return std::nullopt;
}

std::optional<std::string> check_denial(const QueryRecord& query, const BrokerResponse& response) {
  const User& user = *query.caller;
  if (response.rows && !response.tables_queried.empty()) {
    return fmt::format("it has rows of a table that {} may not read", user.name);
  }
  // A query with other tables too may be stopped by what is wrong with one of those.
  const auto is_denied = [&](const TableMention& table) {
    return user.permission_for({&table, 1}) == Permission::denied;
  };
  const auto error = std::ranges::find_if(response.errors, tells_of_a_table);
  if (error != response.errors.end() && std::ranges::all_of(query.tables, is_denied)) {
    return fmt::format("its error {} tells of a table that {} may not read", to_number(error->code),
                       user.name);
  }
  return std::nullopt;
}

std::optional<std::string> check_listed(const CallRecord& call, const QueryRecord& query,
                                        bool may_be_cancelled, const Json& listing) {
  const std::string& database = call.call.database;
  const Permission permission = permission_to_see(call, query);
  const auto entry = listing.find(query.id);
  if (entry == listing.end()) {
    const bool is_due = query.ended == never && !may_be_cancelled && !query.exchanges->empty() &&
                        query.exchanges->front().sent < call.sent &&
                        (database.empty() || database == query.intent.database);
    return is_due && permission == Permission::granted
               ? std::optional("it leaves out a running query that its caller may see")
               : std::nullopt;
  }
  if (permission == Permission::denied) {
    return "it lists a query on a table that its caller may not read";
  }
  if (!database.empty() && !query.exchanges->empty() &&
      !equals_ignoring_case(database, query.intent.database)) {
    return "it lists a query of another database";
  }
  if (query.ended < call.sent) {
    return "it lists a query that has ended";
  }
  return *entry == query.question.sql ? std::nullopt
                                      : std::optional("it lists a query with another's text");
}

}  // namespace

std::optional<std::string> check_authentication(const BrokerSettings& settings,
                                                std::string_view authorization, int status) {
  const std::optional<User> user = identify(settings, authorization);
  if (user && status == 401) {
    return fmt::format("it gets HTTP 401, although {} is let in", user->name);
  }
  // Other statuses turn a request away before its credentials are read.
  constexpr int given_to_users[] = {200, 403, 404, 405, 500};
  if (!user && std::ranges::count(given_to_users, status) > 0) {
    return fmt::format("it gets HTTP {} without valid credentials", status);
  }
  return std::nullopt;
}

std::optional<std::string> check_query_admitted(const QueryRecord& query) {
  if (query.settings && !query.caller) {
    return "the broker began it without valid credentials";
  }
  if (query.caller && !query.exchanges->empty() &&
      query.caller->permission_for(query.tables) == Permission::denied) {
    return fmt::format("it asks servers, but {} may not read all of its tables",
                       query.caller->name);
  }
  return std::nullopt;
}

std::optional<std::string> check_query_shown(const History& history, const BrokerFacts& broker,
                                             const QueryRecord& query, int status,
                                             std::string_view body,
                                             const BrokerResponse* response) {
  if (!query.caller) {
    return std::nullopt;
  }
  const User& user = *query.caller;
  const Permission permission = user.permission_for(query.tables);
  if (status == 403 && response == nullptr && permission == Permission::granted) {
    return fmt::format("it gets HTTP 403, although {} may read its tables", user.name);
  }
  if (!user.is_restricted()) {
    return std::nullopt;
  }
  if (permission == Permission::denied && response != nullptr && query.exchanges->empty()) {
    if (std::optional<std::string> summary = check_denial(query, *response)) {
      return summary;
    }
  }
  return check_secrets(
      SecretFinder(history, broker, user, query.tables), user,
      response != nullptr ? texts_shown(query, *response) : std::vector{std::string(body)},
      query.question.sql);
}

std::optional<std::string> check_call_shown(const MentionReader& reader, const CallRecord& call,
                                            int status, std::string_view body) {
  if (call.request().path() == "/health") {
    return status == 401 || status == 403 ? std::optional("it is refused, but needs no password")
                                          : std::nullopt;
  }
  if (call.request().path() == "/query" || call.request().path() == "/query/sql") {
    return std::nullopt;  // It holds no query, and a fault may answer it with any status.
  }
  const std::optional<User> user = identify(reader.settings, call.call.authorization);
  std::optional<std::string> summary =
      check_authentication(reader.settings, call.call.authorization, status);
  if (summary || !user) {
    return summary;
  }
  const std::optional<TableMention> table = call.debugged_table(reader);
  if (!table) {
    return status == 403 && !call.request().path().starts_with("/debug/")
               ? std::optional("it gets HTTP 403, although it names no table")
               : std::nullopt;
  }
  const Permission permission = user->permission_for({&*table, 1});
  if (permission == Permission::granted && status == 403) {
    return fmt::format("it gets HTTP 403, although {} may read {}", user->name, table->name);
  }
  if (permission == Permission::denied && (status == 200 || status == 404)) {
    return fmt::format("it gets HTTP {}, although {} may not read {}", status, user->name,
                       table->name);
  }
  return check_secrets(SecretFinder(reader.history, reader.broker, *user, {&*table, 1}), *user,
                       std::vector{std::string(body)}, call.call.target);
}

std::optional<std::string> check_listing(const Topology& topology,
                                         const NameMap<QueryRecord>& queries,
                                         const CancellationCheck& cancels, const CallRecord& call,
                                         std::string_view body) {
  const Result<Json> reply = parse_json(body);
  if (!reply || !reply->is_object()) {
    return "its list of queries is no JSON object";
  }
  const std::string& node = call.call.node;
  for (const auto& [tag, query] : queries) {
    if (query.broker.empty() || cluster_of(query.broker) != cluster_of(node)) {
      continue;
    }
    // A controller lists by broker, and leaves out those that it could not reach.
    const auto of_broker = reply->find(topology.brokers.at(query.broker).joins_as);
    const bool is_relayed = node.ends_with("/controller") && of_broker != reply->end();
    if (node == query.broker || is_relayed) {
      if (auto summary = check_listed(call, query, cancels.may_have_stopped(query),
                                      is_relayed ? *of_broker : *reply)) {
        return fmt::format("{}: {}", *summary, query.question.sql);
      }
    }
  }
  return std::nullopt;
}

Permission permission_to_see(const CallRecord& record, const QueryRecord& query) {
  const ClientCall& call = record.call;
  const BrokerSettings* origin = record.settings.get();
  if (!query.settings) {
    return Permission::unknown;
  }
  const auto permission_with = [&](std::string_view authorization) {
    const std::optional<User> user = identify(*query.settings, authorization);
    return user ? user->permission_for(query.tables) : Permission::denied;
  };
  const Permission as_sent = permission_with(call.authorization);
  const std::string_view cluster = cluster_of(query.broker);
  if (cluster == cluster_of(call.node) ||
      (origin != nullptr && std::ranges::count(origin->list(trusted_remotes_key), cluster) > 0)) {
    return as_sent;
  }
  const Permission without = permission_with("");
  return origin != nullptr || without == as_sent ? without : Permission::unknown;
}

std::optional<std::string> check_credentials_kept(const std::string& broker,
                                                  const BrokerSettings& settings,
                                                  const std::string& callee,
                                                  std::string_view bytes) {
  const std::string_view cluster = cluster_of(callee);
  if (cluster == cluster_of(broker) ||
      to_lower(bytes).find("\r\nauthorization:") == std::string::npos ||
      std::ranges::count(settings.list(trusted_remotes_key), cluster) > 0) {
    return std::nullopt;
  }
  return fmt::format("{} sends a caller's credentials to {}, which it does not trust", broker,
                     callee);
}

std::string authorization_for(const BrokerSettings& settings, const std::string& table) {
  const std::vector<User> users = users_of(settings);
  const auto reader =
      std::ranges::find_if(users, [&](const User& user) { return user.may_read(table); });
  return reader == users.end() ? "" : reader->authorization();
}

}  // namespace cuvee::sim::check
