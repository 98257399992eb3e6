#include "sim/check/intent.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "broker/protocol/table_name.h"
#include "broker/protocol/text.h"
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
  static constexpr std::array<std::string_view, 15> keywords = {
      "TRUE", "FALSE", "NULL", "AS",  "CASE", "WHEN", "THEN",   "ELSE",
      "END",  "AND",   "OR",   "NOT", "IS",   "IN",   "BETWEEN"};
  for (std::size_t at = select + 1; at < from; ++at) {
    const SqlToken& token = tokens[at];
    const SqlToken& before = tokens[at - 1];
    const bool is_star = token.is("*") && (at == select + 1 || before.is(","));
    const bool is_column =
        token.is_name() && !before.is("AS") && !tokens[at + 1].is("(") &&
        std::ranges::none_of(keywords, [&](std::string_view word) { return token.is(word); });
    if (is_star || is_column || token.is("COUNT") || token.is("SUM")) {
      return true;
    }
  }
  return false;
}

/// Reads the dotted name that follows FROM, and gives the place after it.
std::size_t read_table_reference(const Tokens& tokens, std::size_t at, Intent& intent) {
  std::string name;
  while (at < tokens.size() && tokens[at].is_name()) {
    name += tokens[at++].text;
    if (at == tokens.size() || !tokens[at].is(".")) {
      break;
    }
    name += tokens[at++].text;
  }
  intent.table = without_database(name);
  if (intent.table != name) {
    intent.database = database_of(name);
  }
  return at;
}

Intent::Shape read_shape(const Tokens& tokens, Intent& intent) {
  const std::size_t select = find_outer(tokens, "SELECT");
  std::size_t from = find_outer(tokens, "FROM", select);
  while (from < tokens.size() && tokens[from - 1].is("DISTINCT")) {
    from = find_outer(tokens, "FROM", from + 1);  // That was IS DISTINCT FROM.
  }
  const std::size_t after = read_table_reference(tokens, from + 1, intent);
  const auto count = [&](std::string_view word) {
    return std::ranges::count_if(tokens, [&](const SqlToken& token) { return token.is(word); });
  };
  const bool is_function = after < tokens.size() && tokens[after].is("(");
  intent.asks_remotes = intent.asks_remotes || is_function;
  if (count("SELECT") != 1 || count("JOIN") > 0 || is_function || intent.database == "system" ||
      (after < tokens.size() && tokens[after].is(","))) {
    return Intent::Shape::other;
  }
  if (from == tokens.size() || !selects_data(tokens, select, from)) {
    return Intent::Shape::no_table;
  }
  return find_outer(tokens, "EXPLAIN") < select ? Intent::Shape::plan : Intent::Shape::one_table;
}

/// Notes the names that follow FROM, JOIN, or a comma within a FROM.
Intent::Shape read_stages(const Tokens& tokens, Intent& intent) {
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
    const std::size_t after = read_table_reference(tokens, first, reference);
    const bool is_keyword =
        first < tokens.size() &&
        (tokens[first].is("SELECT") || tokens[first].is("VALUES") || tokens[first].is("LATERAL"));
    if (!is_keyword && !reference.table.empty()) {
      const bool is_function = after < tokens.size() && tokens[after].is("(");
      intent.asks_remotes = intent.asks_remotes || is_function;
      is_plain = is_plain && !is_function && reference.database != "system";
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
  return leaf;
}

std::string Intent::full_table() const {
  return database == default_database ? table : database + "." + table;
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
  intent.shape = is_true(option("usemultistageengine")) ? read_stages(tokens, intent)
                                                        : read_shape(tokens, intent);
  if (!question.database.empty()) {
    intent.database = question.database;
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
