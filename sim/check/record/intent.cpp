#include "sim/check/record/intent.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>
#include <map>

#include "broker/base/text.h"
#include "broker/helix/table_name.h"
#include "sim/check/record/shard_call.h"
#include "sim/check/record/table_places.h"

namespace cuvee::sim::check {
namespace {

using Tokens = std::vector<SqlToken>;

/// Keys are in lower case. SET beats OPTION(...), which beats the request's options.
std::map<std::string, std::string> read_query_options(const ClientQuery& question,
                                                      const Tokens& tokens) {
  std::map<std::string, std::string> options;
  for (const auto& [key, value] : question.options) {
    options[to_lower(key)] = value;
  }
  const auto take_pair = [&](std::size_t key) {
    if (key + 2 < tokens.size() && tokens[key + 1].is("=")) {
      options[to_lower(tokens[key].text)] = tokens[key + 2].text;
    }
  };
  for (std::size_t at = find_outer(tokens, "OPTION"); at < tokens.size(); ++at) {
    if (tokens[at].depth == 1) {
      take_pair(at);
    }
  }
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].is("SET") && (at == 0 || tokens[at - 1].is(";"))) {
      take_pair(at + 1);
    }
  }
  return options;
}

/// Whether the select list, which lies between the two places, names a column or an aggregate.
bool selects_data(const Tokens& tokens, std::size_t select, std::size_t from) {
  static constexpr std::array<std::string_view, 16> keywords = {
      "TRUE", "FALSE", "NULL", "AS",  "CASE", "WHEN", "THEN",    "ELSE",
      "END",  "AND",   "OR",   "NOT", "IS",   "IN",   "BETWEEN", "ARRAY"};
  for (std::size_t at = select + 1; at < from; ++at) {
    const SqlToken& token = tokens[at];
    const SqlToken& before = tokens[at - 1];
    const bool is_star = token.is("*") && (at == select + 1 || before.is(","));
    const bool is_column =
        token.is_name() && !before.is("AS") && !tokens[at + 1].is("(") &&
        std::ranges::none_of(keywords, [&](std::string_view word) { return token.is(word); });
    if (is_star || is_column || token.is("COUNT") || token.is("SUM") || token.is("hostName")) {
      return true;
    }
  }
  return false;
}

bool is_system_database(const std::string& database) {
  return equals_ignoring_case(database, "system");
}

/// Reads the dotted name or the call that follows FROM, and gives the place after it. That is at
/// the bracket of a call that it cannot read.
std::size_t read_table_reference(const Tokens& tokens, std::size_t at, const BrokerFacts& broker,
                                 Intent& intent) {
  const std::size_t first = at;
  std::string name;
  while (at < tokens.size() && tokens[at].is_name()) {
    name += tokens[at++].text;
    if (at == tokens.size() || !tokens[at].is(".")) {
      break;
    }
    name += tokens[at++].text;
  }
  intent.table = without_database(name);
  if (const auto call = at < tokens.size() && tokens[at].is("(") && at > first
                            ? ShardCall::read(std::span(tokens).subspan(first), broker)
                            : std::nullopt) {
    const std::vector<std::string>& clusters = broker.shard_lists.at(call->list).clusters;
    intent.called_clusters.insert(clusters.begin(), clusters.end());
    intent.counts_replicas = intent.counts_replicas || call->all_replicas;
    intent.table = call->name();
    if (!call->key.empty()) {
      intent.sharding_keys[intent.table] = call->key;
    }
    name = call->table;
    at = past_brackets(tokens, at);
  }
  if (without_database(name) != name) {
    intent.database = database_of(name);
  }
  return at;
}

Intent::Shape read_shape(const Tokens& tokens, const BrokerFacts& broker, Intent& intent) {
  const std::size_t select = find_outer(tokens, "SELECT");
  std::size_t from = find_outer(tokens, "FROM", select);
  while (from < tokens.size() && tokens[from - 1].is("DISTINCT")) {
    from = find_outer(tokens, "FROM", from + 1);  // That was IS DISTINCT FROM.
  }
  const std::size_t after = read_table_reference(tokens, from + 1, broker, intent);
  const auto count = [&](std::string_view word) {
    return std::ranges::count_if(tokens, [&](const SqlToken& token) { return token.is(word); });
  };
  const bool is_function = after < tokens.size() && tokens[after].is("(");
  if (count("SELECT") != 1 || count("JOIN") > 0 || is_function ||
      is_system_database(intent.database) || (after < tokens.size() && tokens[after].is(","))) {
    return Intent::Shape::other;
  }
  if (from == tokens.size() ||
      (intent.called_clusters.empty() && !selects_data(tokens, select, from))) {
    return Intent::Shape::no_table;
  }
  return find_outer(tokens, "EXPLAIN") < select ? Intent::Shape::plan : Intent::Shape::one_table;
}

Intent::Shape read_stages(const Tokens& tokens, const BrokerFacts& broker, Intent& intent) {
  bool is_plain = find_outer(tokens, "EXPLAIN") == tokens.size();
  for (const auto [place, times] : find_table_places(tokens)) {
    Intent reference;
    const std::size_t after = read_table_reference(tokens, place, broker, reference);
    const bool is_function = after < tokens.size() && tokens[after].is("(");
    intent.called_clusters.merge(reference.called_clusters);
    for (const auto& [name, key] : reference.sharding_keys) {
      std::string& known = intent.sharding_keys.try_emplace(name, key).first->second;
      known = known == key ? key : "";
    }
    intent.counts_replicas = intent.counts_replicas || reference.counts_replicas;
    is_plain = is_plain && !is_function && !is_system_database(reference.database);
    intent.tables.insert(intent.tables.end(), times, reference.table);
  }
  return is_plain ? Intent::Shape::stages : Intent::Shape::other;
}

bool has_limit_of_zero(const Tokens& tokens) {
  const std::size_t limit = std::min(find_outer(tokens, "LIMIT"), find_outer(tokens, "FETCH"));
  return std::any_of(tokens.begin() + limit, tokens.begin() + find_outer(tokens, "OPTION", limit),
                     [](const SqlToken& token) { return token.text == "0"; });
}

}  // namespace

std::string Intent::option(std::string_view name) const {
  const auto found = options.find(to_lower(name));
  return found == options.end() ? "" : found->second;
}

bool Intent::is_true(std::string_view option_name) const {
  return equals_ignoring_case(option(option_name), "true");
}

Intent Intent::on_table(std::string name) const {
  Intent leaf = *this;
  leaf.shape = Shape::one_table;
  leaf.table = std::move(name);
  leaf.tables.clear();
  leaf.may_need_no_server = true;
  leaf.counts_replicas = false;
  return leaf;
}

std::string Intent::full_table() const {
  const std::optional<ShardCall> call = ShardCall::from_name(table);
  const std::string& own = call ? call->table : table;
  return database == default_database ? own : database + "." + own;
}

std::map<std::string, std::string> read_options(const ClientQuery& question) {
  return read_query_options(question, split_sql(question.sql));
}

Intent read_intent(const ClientQuery& question, const BrokerFacts& broker) {
  const Tokens tokens = split_sql(question.sql);
  const auto options = read_query_options(question, tokens);
  const auto option = [&](const std::string& key, const std::string& absent = {}) {
    const auto found = options.find(key);
    return found == options.end() ? absent : found->second;
  };
  const auto is_true = [](const std::string& text) { return equals_ignoring_case(text, "true"); };

  Intent intent{.options = options};
  intent.asks_remotes = is_true(option("enablemulticlusterrouting"));
  intent.null_handling = is_true(option("enablenullhandling", broker.null_handling ? "true" : ""));
  intent.drops_rows = is_true(option("dropresults"));
  intent.skips_upsert = is_true(option("skipupsert"));
  if (std::int64_t timeout = 0; absl::SimpleAtoi(option("timeoutms"), &timeout) && timeout > 0) {
    intent.timeout = std::min<std::chrono::milliseconds>(1ms * timeout, 24h * 365);
  }
  if (options.contains("clientqueryid")) {
    intent.client_id = option("clientqueryid");
  }
  intent.database = option("database");
  intent.shape = is_true(option("usemultistageengine")) ? read_stages(tokens, broker, intent)
                                                        : read_shape(tokens, broker, intent);
  if (!question.database.empty()) {
    intent.database = question.database;
  }
  if (!intent.is_on("optimize_skip_unused_shards")) {
    intent.sharding_keys.clear();
  }
  if (is_system_database(intent.database)) {
    intent.shape = Intent::Shape::other;
  }
  if (intent.database.empty() || equals_ignoring_case(intent.database, "default")) {
    intent.database = default_database;
  }
  intent.may_need_no_server = find_outer(tokens, "WHERE") < tokens.size() ||
                              find_outer(tokens, "HAVING") < tokens.size() ||
                              has_limit_of_zero(tokens);
  return intent;
}

}  // namespace cuvee::sim::check
