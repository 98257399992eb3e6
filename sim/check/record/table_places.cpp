#include "sim/check/record/table_places.h"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <string_view>

#include "broker/base/text.h"

namespace cuvee::sim::check {
namespace {

/// WITH queries that each read the one before twice would double it without end.
constexpr std::size_t with_readings_max = 64;

struct WithQuery {
  std::string_view name;
  // Places: its query lies from the first to the second, and its name holds from there to the
  // third.
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t scope_end = 0;
  std::size_t times = 0;
};

bool is_at(const std::vector<SqlToken>& tokens, std::size_t at,
           std::initializer_list<std::string_view> words) {
  return at < tokens.size() &&
         std::ranges::any_of(words, [&](std::string_view word) { return tokens[at].is(word); });
}

/// In the order of their names.
std::vector<WithQuery> find_with_queries(const std::vector<SqlToken>& tokens) {
  std::vector<WithQuery> queries;
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    if (!tokens[at].is_name() || !is_at(tokens, at - 1, {"WITH", ","})) {
      continue;
    }
    // The names of its columns may come first.
    const std::size_t as = is_at(tokens, at + 1, {"("}) ? past_brackets(tokens, at + 1) : at + 1;
    if (is_at(tokens, as, {"AS"}) && is_at(tokens, as + 1, {"("})) {
      const std::size_t end = past_brackets(tokens, as + 1);
      std::size_t scope_end = end;
      while (scope_end < tokens.size() && tokens[scope_end].depth >= tokens[at].depth) {
        ++scope_end;
      }
      queries.push_back({tokens[at].text, as + 1, end, scope_end});
    }
  }
  return queries;
}

/// The places of the names that follow a SELECT's FROM, a JOIN, or a comma within a FROM.
std::vector<std::size_t> find_source_names(const std::vector<SqlToken>& tokens) {
  enum class Clause { other, select, from };
  std::map<int, Clause> clauses;  // By depth.
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const SqlToken& token = tokens[at];
    Clause& clause = clauses[token.depth];
    if (token.is("(")) {
      clauses[token.depth + 1] = Clause::other;
    } else if (token.is("SELECT")) {
      clause = Clause::select;
    } else if (clause == Clause::from &&
               is_at(tokens, at, {"WHERE", "GROUP", "ORDER", "WINDOW", "LIMIT"})) {
      clause = Clause::other;
    } else if (token.is("JOIN") || (clause == Clause::from && token.is(",")) ||
               (clause == Clause::select && token.is("FROM") && !tokens[at - 1].is("DISTINCT"))) {
      clause = Clause::from;
      std::size_t first = at + 1;
      while (is_at(tokens, first, {"("})) {
        ++first;
      }
      if (first < tokens.size() && tokens[first].is_name() &&
          !is_at(tokens, first, {"SELECT", "WITH", "VALUES", "LATERAL"})) {
        places.push_back(first);
      }
    }
  }
  return places;
}

}  // namespace

std::vector<TablePlace> find_table_places(const std::vector<SqlToken>& tokens) {
  std::vector<WithQuery> queries = find_with_queries(tokens);
  const auto innermost = [&](const auto& holds) -> WithQuery* {
    const auto found = std::find_if(queries.rbegin(), queries.rend(), holds);
    return found == queries.rend() ? nullptr : &*found;
  };
  const std::vector<std::size_t> names = find_source_names(tokens);
  std::vector<TablePlace> tables;
  // Last first, since a WITH query is read only by what follows it.
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    const std::size_t at = *name;
    const WithQuery* around =
        innermost([&](const WithQuery& query) { return query.begin < at && at < query.end; });
    const std::size_t times = around != nullptr ? around->times : 1;
    WithQuery* named = innermost([&](const WithQuery& query) {
      return query.end <= at && at < query.scope_end && !is_at(tokens, at + 1, {".", "("}) &&
             equals_ignoring_case(query.name, tokens[at].text);
    });
    if (named != nullptr) {
      named->times = std::min(named->times + times, with_readings_max);
    } else if (times > 0) {
      tables.push_back({at, times});
    }
  }
  std::ranges::reverse(tables);
  return tables;
}

}  // namespace cuvee::sim::check
