#include "sim/check/intent.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "broker/protocol/table_name.h"
#include "broker/protocol/text.h"
#include "sim/check/shard_call.h"
#include "sim/check/tokens.h"

namespace cuvee::sim::check {
namespace {

using Tokens = std::vector<SqlToken>;

/// Keys are in lower case. SET beats OPTION(...), which beats the request's options.
std::map<std::string, std::string> read_query_options(const Question& question,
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
    do {
      ++at;
    } while (at < tokens.size() && tokens[at].depth > tokens[first].depth);
    at += at < tokens.size() ? 1 : 0;  // Past the closing bracket.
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

/// A WITH query that nothing refers to reads no table. Last first, as one may refer to an earlier.
Tokens without_unused_with_queries(Tokens tokens) {
  for (std::size_t at = tokens.size(); at-- > 1;) {
    const SqlToken& name = tokens[at];
    if (!name.is_name() || !(tokens[at - 1].is("WITH") || tokens[at - 1].is(","))) {
      continue;
    }
    const auto is_outside = [&](const SqlToken& token) { return token.depth <= name.depth; };
    auto as = tokens.begin() + static_cast<std::ptrdiff_t>(at) + 1;
    if (as != tokens.end() && as->is("(")) {
      as = std::find_if(as + 1, tokens.end(), is_outside);
      as += as != tokens.end() ? 1 : 0;  // Past the names of its columns.
    }
    const auto is_namesake = [&](const SqlToken& token) {
      return equals_ignoring_case(token.text, name.text);
    };
    if (tokens.end() - as > 2 && as->is("AS") && (as + 1)->is("(") &&
        std::ranges::count_if(tokens, is_namesake) == 1) {
      tokens.erase(as + 2, std::find_if(as + 2, tokens.end(), is_outside));
    }
  }
  return tokens;
}

/// Notes the names that follow FROM, JOIN, or a comma within a FROM.
Intent::Shape read_stages(const Tokens& tokens, const BrokerFacts& broker, Intent& intent) {
  static constexpr std::array<std::string_view, 6> other_clauses = {"SELECT", "WHERE",  "GROUP",
                                                                    "ORDER",  "WINDOW", "LIMIT"};
  bool is_plain = find_outer(tokens, "EXPLAIN") == tokens.size();
  std::set<int> in_from;  // By depth.
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const SqlToken& token = tokens[at];
    if (token.is("(") ||
        std::ranges::any_of(other_clauses, [&](auto word) { return token.is(word); })) {
      in_from.erase(token.depth + (token.is("(") ? 1 : 0));
    }
    if (token.is("FROM") || token.is("JOIN")) {
      in_from.insert(token.depth);
    } else if (!token.is(",") || !in_from.contains(token.depth)) {
      continue;
    }
    std::size_t first = at + 1;
    while (first < tokens.size() && tokens[first].is("(")) {
      ++first;
    }
    Intent reference;
    const std::size_t after = read_table_reference(tokens, first, broker, reference);
    const bool is_keyword =
        first < tokens.size() &&
        (tokens[first].is("SELECT") || tokens[first].is("VALUES") || tokens[first].is("LATERAL"));
    if (!is_keyword && !reference.table.empty()) {
      const bool is_function = after < tokens.size() && tokens[after].is("(");
      intent.called_clusters.merge(reference.called_clusters);
      for (const auto& [name, key] : reference.sharding_keys) {
        std::string& known = intent.sharding_keys.try_emplace(name, key).first->second;
        known = known == key ? key : "";
      }
      intent.counts_replicas = intent.counts_replicas || reference.counts_replicas;
      is_plain = is_plain && !is_function && !is_system_database(reference.database);
      intent.tables.push_back(std::move(reference.table));
    }
  }
  return is_plain ? Intent::Shape::stages : Intent::Shape::other;
}

bool has_limit_of_zero(const Tokens& tokens) {
  const std::size_t limit = std::min(find_outer(tokens, "LIMIT"), find_outer(tokens, "FETCH"));
  return std::any_of(tokens.begin() + limit, tokens.end(),
                     [](const SqlToken& token) { return token.text == "0"; });
}

}  // namespace

Intent Intent::on_table(std::string name) const {
  Intent leaf = *this;
  leaf.shape = Shape::one_table;
  leaf.table = std::move(name);
  leaf.may_need_no_server = true;
  leaf.counts_replicas = false;
  return leaf;
}

std::string Intent::full_table() const {
  const std::optional<ShardCall> call = ShardCall::from_name(table);
  const std::string& own = call ? call->table : table;
  return database == default_database ? own : database + "." + own;
}

Intent read_intent(const Question& question, const BrokerFacts& broker) {
  const Tokens tokens = split_sql(question.sql);
  const auto options = read_query_options(question, tokens);
  const auto option = [&](const std::string& key, const std::string& absent = {}) {
    const auto found = options.find(key);
    return found == options.end() ? absent : found->second;
  };
  const auto is_true = [](const std::string& text) { return equals_ignoring_case(text, "true"); };

  Intent intent;
  intent.asks_remotes = is_true(option("enablemulticlusterrouting"));
  intent.null_handling = is_true(option("enablenullhandling", broker.null_handling ? "true" : ""));
  intent.drops_rows = is_true(option("dropresults"));
  if (std::int64_t timeout = 0; absl::SimpleAtoi(option("timeoutms"), &timeout) && timeout > 0) {
    intent.timeout = std::min<std::chrono::milliseconds>(1ms * timeout, 24h * 365);
  }
  if (options.contains("clientqueryid")) {
    intent.client_id = option("clientqueryid");
  }
  intent.database = option("database");
  intent.shape = is_true(option("usemultistageengine"))
                     ? read_stages(without_unused_with_queries(tokens), broker, intent)
                     : read_shape(tokens, broker, intent);
  if (!question.database.empty()) {
    intent.database = question.database;
  }
  if (const std::string skips = option("optimize_skip_unused_shards");
      skips != "1" && !is_true(skips)) {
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
