#include "sim/explore/queries/query_tree.h"

#include <fmt/args.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

namespace cuvee::sim {
namespace {

using Dialect = std::string Term::*;
using SortKey = QueryTree::SortKey;

std::string spell(const Term& term, Dialect dialect) {
  if (term.operands.empty()) {
    return term.*dialect;
  }
  fmt::dynamic_format_arg_store<fmt::format_context> operands;
  for (const Term& operand : term.operands) {
    operands.push_back(spell(operand, dialect));
  }
  return fmt::vformat(term.*dialect, operands);
}

std::size_t place_in_select(const QueryTree& query, const Term& term) {
  return static_cast<std::size_t>(std::ranges::find(query.select, term) - query.select.begin());
}

std::string spell_select_list(const QueryTree& query, Dialect dialect) {
  std::vector<std::string> items;
  for (const Term& term : query.select) {
    const bool has_alias =
        dialect == &Term::sql && std::ranges::any_of(query.order_by, [&](const SortKey& key) {
          return key.spelling == SortKey::Spelling::alias && key.term == term;
        });
    items.push_back(spell(term, dialect) + (has_alias ? fmt::format(" AS c{}", items.size()) : ""));
  }
  return items.empty() ? "*" : fmt::to_string(fmt::join(items, ", "));
}

std::string spell_sort_key(const QueryTree& query, const SortKey& key, Dialect dialect) {
  const bool is_model = dialect == &Term::model;
  const std::size_t place = place_in_select(query, key.term);
  std::string text = spell(key.term, dialect);
  if (place < query.select.size() && (is_model || key.spelling == SortKey::Spelling::ordinal)) {
    text = std::to_string(place + 1);
  } else if (place < query.select.size() && key.spelling == SortKey::Spelling::alias) {
    text = fmt::format("c{}", place);
  }
  text += key.descending ? " DESC" : "";
  // Nulls are the largest values in Pinot, and the smallest in SQLite.
  if (key.nulls_first || is_model) {
    text += key.nulls_first.value_or(key.descending) ? " NULLS FIRST" : " NULLS LAST";
  }
  return text;
}

std::string spell_query(const QueryTree& query, Dialect dialect) {
  const bool is_model = dialect == &Term::model;
  const std::string& table = is_model ? query.model_table : query.table;
  std::string text = fmt::format(
      "{}SELECT {}{} FROM {}", spell(query.with, dialect), query.distinct ? "DISTINCT " : "",
      spell_select_list(query, dialect), query.from ? spell(*query.from, dialect) : table);
  for (const Term& key : query.distinct ? query.select : query.group_by) {
    text += is_model ? key.model_joins : "";
  }
  if (query.where) {
    text += " WHERE " + spell(*query.where, dialect);
  }
  for (const Term& key : query.group_by) {
    text += (&key == query.group_by.data() ? " GROUP BY " : ", ") + spell(key, dialect);
  }
  if (query.having) {
    text += " HAVING " + spell(*query.having, dialect);
  }
  for (const SortKey& key : query.order_by) {
    text +=
        (&key == query.order_by.data() ? " ORDER BY " : ", ") + spell_sort_key(query, key, dialect);
  }
  const bool has_one_row = query.group_by.empty() && !query.select.empty() &&
                           query.select[0].sort == Term::Sort::aggregate;
  if (query.limit || query.offset > 0 || (is_model && !has_one_row && !query.from)) {
    text += fmt::format(" LIMIT {}", query.limit.value_or(10));
  }
  return query.offset > 0 ? fmt::format("{} OFFSET {}", text, query.offset) : text;
}

std::vector<Term> simpler_terms(const Term& term) {
  std::vector<Term> simpler;
  if (term.sort == Term::Sort::optional) {
    simpler.emplace_back();
  }
  for (const Term& operand : term.operands) {
    if (operand.sort == term.sort && term.sort != Term::Sort::other) {
      simpler.push_back(operand);
    }
  }
  for (std::size_t index = 0; index < term.operands.size(); ++index) {
    for (Term& operand : simpler_terms(term.operands[index])) {
      simpler.emplace_back(term).operands[index] = std::move(operand);
    }
  }
  return simpler;
}

/// Whether `whole` reads `key` other than through an aggregate.
bool depends_on(const Term& whole, const Term& key) {
  return whole == key || (whole.sort != Term::Sort::aggregate &&
                          std::ranges::any_of(whole.operands, [&](const Term& operand) {
                            return depends_on(operand, key);
                          }));
}

void forget_term(QueryTree& query, const Term& term) {
  std::erase(query.select, term);
  std::erase_if(query.order_by, [&](const SortKey& key) { return key.term == term; });
}

void add_shorter_lists(const QueryTree& query, std::vector<QueryTree>& variants) {
  for (const Term& key : query.group_by) {
    QueryTree variant = query;
    std::erase(variant.group_by, key);
    forget_term(variant, key);
    std::erase_if(variant.select, [&](const Term& item) { return depends_on(item, key); });
    if (variant.group_by.empty() || (query.having && depends_on(*query.having, key))) {
      variant.having.reset();
      variant.order_by.clear();
    }
    if (!variant.select.empty()) {
      variants.push_back(std::move(variant));
    }
  }
  for (const Term& term : query.select) {
    if (query.select.size() > 1) {
      forget_term(variants.emplace_back(query), term);
    }
  }
  for (std::size_t index = 0; index < query.order_by.size(); ++index) {
    std::vector<SortKey>& keys = variants.emplace_back(query).order_by;
    keys.erase(keys.begin() + index);
  }
}

struct Aliases {
  explicit Aliases(const QueryTree& query) {
    add(query.with);
    for (const std::optional<Term>* clause : {&query.from, &query.where, &query.having}) {
      if (*clause) {
        add(**clause);
      }
    }
    for (const std::vector<Term>* list : {&query.select, &query.group_by}) {
      std::ranges::for_each(*list, [&](const Term& term) { add(term); });
    }
    std::ranges::for_each(query.order_by, [&](const SortKey& key) { add(key.term); });
  }

  void add(const Term& term) {
    defined.insert(term.defines);
    read.insert(term.reads.begin(), term.reads.end());
    std::ranges::for_each(term.operands, [&](const Term& operand) { add(operand); });
  }

  std::set<std::string> defined;
  std::set<std::string> read;
};

void add_simpler_sources(const QueryTree& query, std::vector<QueryTree>& variants) {
  for (Term& with : simpler_terms(query.with)) {
    variants.emplace_back(query).with = std::move(with);
  }
  for (Term& from : simpler_terms(query.from.value_or(Term()))) {
    variants.emplace_back(query).from = std::move(from);
  }
}

void drop_dangling(const QueryTree& query, std::vector<QueryTree>& variants) {
  const Aliases before(query);
  std::erase_if(variants, [&](const QueryTree& variant) {
    const Aliases after(variant);
    return std::ranges::any_of(after.read, [&](const std::string& name) {
      return before.defined.contains(name) && !after.defined.contains(name);
    });
  });
}

}  // namespace

std::string to_sql(const QueryTree& query) {
  return query.prefix + spell_query(query, &Term::sql) + query.suffix;
}

std::string to_model(const QueryTree& query) { return spell_query(query, &Term::model); }

std::set<std::string> names_read(QueryTree query) {
  const Term with = std::exchange(query.with, {});
  Aliases aliases(query);
  if (aliases.read.contains(with.defines)) {
    aliases.add(with);
  }
  return std::move(aliases.read);
}

Term alike(Term::Sort sort, const std::string& spelling, std::vector<Term> operands) {
  return {sort, spelling, spelling, std::move(operands)};
}

Term count_of_rows() { return alike(Term::Sort::aggregate, "COUNT(*)"); }

std::vector<QueryTree> simplify(const QueryTree& query) {
  std::vector<QueryTree> variants;
  QueryTree count{.prefix = query.prefix,
                  .table = query.table,
                  .model_table = query.model_table,
                  .with = query.with,
                  .from = query.from,
                  .select = {count_of_rows()},
                  .suffix = query.suffix};
  if (to_sql(count) != to_sql(query)) {
    variants.push_back(std::move(count));
  }
  for (const auto clause : {&QueryTree::where, &QueryTree::having}) {
    if (query.*clause) {
      (variants.emplace_back(query).*clause).reset();
      for (Term& term : simpler_terms(*(query.*clause))) {
        variants.emplace_back(query).*clause = std::move(term);
      }
    }
  }
  add_shorter_lists(query, variants);
  if (query.offset > 0) {
    variants.emplace_back(query).offset = 0;
  }
  for (std::size_t index = 0; index < query.select.size(); ++index) {
    const Term& item = query.select[index];
    if (query.distinct || std::ranges::count(query.group_by, item) > 0) {
      continue;  // Other clauses rely on this term as it is.
    }
    for (Term& term : simpler_terms(item)) {
      if (place_in_select(query, term) == query.select.size()) {
        variants.emplace_back(query).select[index] = std::move(term);
      }
    }
  }
  add_simpler_sources(query, variants);
  drop_dangling(query, variants);
  return variants;
}

}  // namespace cuvee::sim
