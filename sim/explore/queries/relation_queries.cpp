#include <fmt/format.h>

#include <algorithm>

#include "sim/explore/queries/relation_maker.h"

namespace cuvee::sim {
namespace {

std::vector<Term> terms_of(const std::vector<TypedTerm>& items) {
  std::vector<Term> terms(items.size());
  std::ranges::transform(items, terms.begin(), &TypedTerm::term);
  return terms;
}

/// The columns by their bare names.
std::vector<TypedTerm> items_of(const Pools& columns) {
  std::vector<TypedTerm> items;
  for (const ColumnPool& column : columns) {
    items.push_back({TermMaker::column(column), column});
    items.back().term.reads.push_back(column.field.name);
  }
  return items;
}

}  // namespace

RelationMaker::Rows RelationMaker::name_items(Items items, Sort sort) {
  std::vector<Term> named;
  Pools columns;
  for (auto& [term, pool] : items) {
    pool.field.name = fresh_name('v');
    pool.source.clear();
    pool.is_computed = true;
    named.push_back(alike(sort, "{0} AS " + spell_name(pool.field.name), {std::move(term)}));
    named.back().defines = pool.field.name;
    columns.push_back(std::move(pool));
  }
  return {list_of(std::move(named), sort), std::move(columns)};
}

RelationMaker::Rows RelationMaker::select(Items items, Term rest) {
  Rows rows = name_items(std::move(items));
  rows.term = alike(Sort::other, "SELECT {0} {1}", {std::move(rows.term), std::move(rest)});
  return rows;
}

RelationMaker::Items RelationMaker::some_columns(const Pools& columns) {
  Items items(dice_.between(1, 3));
  std::ranges::generate(items, [&] { return terms(columns).typed_column(); });
  return items;
}

Term RelationMaker::sort_keys(const Items& keys) {
  std::vector<Term> sorted;
  for (const TypedTerm& key : keys) {
    const auto [sql, model] = dice_.one_of<std::pair<std::string, std::string>>(
        {{"", " NULLS LAST"},
         {" DESC", " DESC NULLS FIRST"},
         {" NULLS FIRST", " NULLS FIRST"},
         {" DESC NULLS LAST", " DESC NULLS LAST"}});
    sorted.push_back({Sort::other, "{0}" + sql, "{0}" + model, {key.term}});
  }
  return list_of(std::move(sorted));
}

RelationMaker::Rows RelationMaker::query(int depth, const Pools& outer) {
  const int kind = dice_.between(0, 99);
  if (kind < 18 && may_read_another()) {
    return set_operation(depth, outer);
  }
  if (kind < 30 && may_read_another()) {
    return kind < 22 ? join_using() : (kind < 26 ? join_as_of() : join_lateral(depth));
  }
  if (kind < 36 && may_read_another()) {
    return join_by_where(depth);
  }
  if (kind >= 36 && kind < 42) {
    return kind < 40 ? elements() : library_window();
  }
  if (kind >= 97) {
    return qualified(depth, outer);
  }
  if (kind < 56) {
    return projection(depth, outer);
  }
  if (kind < 64) {
    return first_rows(depth, outer);
  }
  return kind < 82 ? groups(depth, outer) : window(depth, outer);
}

RelationMaker::Rows RelationMaker::projection(int depth, const Pools& outer) {
  Rows input = body(depth, outer);
  Items items(dice_.between(1, 3));
  std::ranges::generate(items, [&] { return terms(input.columns).typed_key(); });
  if (dice_.percent(30) && may_read_another()) {
    items.push_back(scalar_subquery(input.columns, std::max(0, depth - 1)));
  } else if (dice_.percent(10) && may_read_another()) {
    items.push_back(
        {alike(Sort::other, "({0})", {subquery_test(input.columns, 0)}), pool_of_booleans()});
  }
  Rows rows = name_items(std::move(items));
  rows.term = alike(Sort::other, "SELECT {0}{1} {2}",
                    {maybe(25, "DISTINCT "), std::move(rows.term), std::move(input.term)});
  return rows;
}

/// The query is sorted by all its columns, so that rows which tie are equal.
RelationMaker::Rows RelationMaker::first_rows(int depth, const Pools& outer) {
  Rows rows = dice_.percent(60) ? projection(depth, outer) : groups(depth, outer);
  const std::string limit = fmt::format(" LIMIT {}", dice_.one_of({0, 1, 2, 3, 5}));
  Term cut = alike(Sort::optional, " ORDER BY {0}" + limit + "{1}",
                   {sort_keys(items_of(rows.columns)), maybe(25, " OFFSET 1")});
  rows.term = alike(Sort::other, "{0}{1}", {std::move(rows.term), std::move(cut)});
  return rows;
}

RelationMaker::Rows RelationMaker::groups(int depth, const Pools& outer) {
  Rows input = body(depth, outer);
  TermMaker maker = terms(input.columns);
  Items items = dice_.percent(75) ? some_columns(input.columns) : Items();
  Term clauses;
  if (!items.empty()) {
    Term having;
    if (dice_.percent(25)) {
      having = alike(Sort::optional, " HAVING {0}", {maker.condition_on_groups(terms_of(items))});
    }
    clauses = alike(Sort::other, " GROUP BY {0}{1}", {list_of(terms_of(items)), std::move(having)});
  }
  const bool has_keys = !items.empty();
  for (int count = dice_.between(1, 2); count > 0; --count) {
    items.push_back(maker.typed_aggregate());
  }
  if (has_keys && dice_.percent(15)) {
    items.push_back({alike(Sort::other, "RANK() OVER (ORDER BY {0})", {sort_keys({items.back()})}),
                     pool_of_numbers(Type::int64)});
  }
  return select(std::move(items),
                alike(Sort::other, "{0}{1}", {std::move(input.term), std::move(clauses)}));
}

RelationMaker::Rows RelationMaker::window(int depth, const Pools& outer) {
  Rows input = body(depth, outer);
  TermMaker maker = terms(input.columns);
  Items items = some_columns(input.columns);
  const auto over = [&](const Items& keys, const std::string& frame) {
    Term partition;
    if (dice_.percent(60)) {
      partition = alike(Sort::optional, "PARTITION BY {0} ", {maker.typed_column().term});
    }
    return alike(Sort::other, " OVER ({0}{1}" + frame + ")",
                 {std::move(partition),
                  keys.empty() ? Term() : alike(Sort::other, "ORDER BY {0}", {sort_keys(keys)})});
  };
  const auto number = [](const std::string& call, Term window) {
    return TypedTerm{alike(Sort::other, call + "{0}", {std::move(window)}),
                     pool_of_numbers(Type::int64)};
  };
  const int kind = dice_.between(0, 99);
  if (kind < 15) {
    const std::string call = dice_.one_of({"RANK()", "DENSE_RANK()"});
    items.push_back(number(call, over(some_columns(input.columns), "")));
    if (dice_.percent(40)) {
      items.push_back(maker.typed_aggregate(over(some_columns(input.columns), "")));
    }
    return select(std::move(items), std::move(input.term));
  }
  if (kind < 50) {
    const Items keys = kind < 25 ? Items() : some_columns(input.columns);
    const std::string frame =
        dice_.one_of({"", "", " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
                      " RANGE BETWEEN CURRENT ROW AND CURRENT ROW"});
    items.push_back(maker.typed_aggregate(over(keys, keys.empty() ? "" : frame)));
    return select(std::move(items), std::move(input.term));
  }
  // The remaining functions depend on the order of ties, so they sort by every column that they
  // give.
  const std::string frame = dice_.one_of({" ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING",
                                          " ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING",
                                          " ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW",
                                          " ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING"});
  const TypedTerm value = dice_.pick(items);
  if (kind < 65) {
    const std::string call = dice_.one_of({"ROW_NUMBER()", "NTILE(2)", "NTILE(3)"});
    items.push_back(number(call, over(items, "")));
  } else if (kind < 72 && value.pool.holds_integers()) {
    items.push_back(
        edge_ignoring_nulls(value, over(items, " ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING")));
  } else if (kind < 85) {
    const std::string call =
        dice_.one_of({"LAG({0})", "LEAD({0})", "LAG({0}, 2)", "LEAD({0}, 2, {0})", "LAG({0}, 0)",
                      "FIRST_VALUE({0})", "LAST_VALUE({0})"});
    const bool has_frame = call.ends_with("VALUE({0})") && dice_.percent(70);
    items.push_back(
        {alike(Sort::other, call + "{1}", {value.term, over(items, has_frame ? frame : "")}),
         value.pool});
  } else {
    const Pools sorted = {value.pool};
    items.push_back(terms(sorted).typed_aggregate(over(items, frame)));
  }
  return select(std::move(items), std::move(input.term));
}

RelationMaker::Rows RelationMaker::set_operation(int depth, const Pools& outer) {
  Rows left = body(depth, outer);
  Rows right = body(depth, outer);
  Items own = some_columns(left.columns);
  Items theirs;
  for (TypedTerm& item : own) {
    theirs.push_back(terms(right.columns).partner_of(item.pool));
    item.pool = union_of(item.pool, theirs.back().pool);
  }
  std::vector<Term> parts = {
      {}, std::move(left.term), list_of(terms_of(theirs)), std::move(right.term)};
  const Term own_list = list_of(terms_of(own));
  Rows rows = name_items(std::move(own), Sort::other);
  parts[0] = std::move(rows.term);
  const std::string operation = dice_.one_of({"UNION", "UNION", "INTERSECT", "EXCEPT"});
  const bool keeps_copies = dice_.percent(40);
  const std::string sql =
      "SELECT {0} {1} " + operation + (keeps_copies ? " ALL" : "") + " SELECT {2} {3}";
  rows.term = alike(Sort::other, sql, std::move(parts));
  if (keeps_copies && operation != "UNION") {
    // Numbered copies are distinct rows.
    rows.term.model = "SELECT {5} FROM (SELECT {0}, ROW_NUMBER() OVER (PARTITION BY {4}) {1} " +
                      operation + " SELECT {2}, ROW_NUMBER() OVER (PARTITION BY {2}) {3})";
    rows.term.operands.push_back(own_list);
    rows.term.operands.push_back(list_of(terms_of(items_of(rows.columns))));
  }
  return rows;
}

RelationMaker::Rows RelationMaker::join_using() {
  Rows left = table();
  Rows right = table();
  Items items = some_columns(right.columns);
  const ColumnPool key = terms(left.columns).typed_column().pool;
  const auto same = std::ranges::find_if(right.columns, [&](const ColumnPool& other) {
    return other.field.name == key.field.name && are_compatible(key, other);
  });
  if (same == right.columns.end()) {
    items.push_back({TermMaker::column(key), key});
    return select(std::move(items), alike(Sort::other, "FROM {0}, {1}",
                                          {std::move(left.term), std::move(right.term)}));
  }
  const Term name = alike(Sort::other, spell_name(key.field.name));
  items.push_back({name, union_of(key, *same)});
  Term kind = maybe(75, dice_.one_of({"LEFT ", "RIGHT ", "FULL "}));
  return select(std::move(items),
                alike(Sort::other, "FROM {0} {1}JOIN {2} USING ({3})",
                      {std::move(left.term), std::move(kind), std::move(right.term), name}));
}

/// The join gives only the time of its right side, since rows that tie have that in common.
RelationMaker::Rows RelationMaker::join_as_of() {
  Rows left = table();
  Rows right = table();
  const auto draw_pair = [&]() -> std::optional<std::pair<TypedTerm, TypedTerm>> {
    TypedTerm own = terms(left.columns).typed_column();
    TypedTerm theirs = terms(right.columns).partner_of(own.pool);
    return theirs.term.reads.empty() ? std::nullopt : std::optional(std::pair(own, theirs));
  };
  const auto key = draw_pair();
  const auto time = draw_pair();
  Items items = some_columns(left.columns);
  if (!key || !time) {
    return select(std::move(items), alike(Sort::other, "FROM {0}", {std::move(left.term)}));
  }
  const std::string sign = dice_.one_of({">=", ">", "<=", "<"});
  const std::string nearest =
      fmt::format("(SELECT {}({{5}}) FROM {{1}} WHERE {{2}} = {{3}} AND {{4}} {} {{5}})",
                  sign.starts_with('>') ? "MAX" : "MIN", sign);
  const std::vector<Term> parts = {left.term,        right.term,       key->first.term,
                                   key->second.term, time->first.term, time->second.term};
  items.push_back({{Sort::other, "{5}", nearest, parts}, time->second.pool});
  const bool keeps_all = dice_.percent(50);
  const std::string sql =
      fmt::format("FROM {{0}} {}ASOF JOIN {{1}} MATCH_CONDITION({{4}} {} {{5}}) ON {{2}} = {{3}}",
                  keeps_all ? "LEFT " : "", sign);
  return select(std::move(items),
                {Sort::other, sql,
                 keeps_all ? "FROM {0}" : "FROM {0} WHERE " + nearest + " IS NOT NULL", parts});
}

/// An aggregate has one row, so the model can take it for a value.
RelationMaker::Rows RelationMaker::join_lateral(int depth) {
  Rows left = table();
  Rows right = body(depth, left.columns);
  TypedTerm value = terms(right.columns).typed_aggregate();
  Term subquery = alike(Sort::other, "(SELECT {0} AS found {1})",
                        {std::move(value.term), std::move(right.term)});
  Rows rows = name_items(some_columns(left.columns));
  value.pool.field.name = fresh_name('v');
  value.pool.is_computed = true;
  const std::string name = spell_name(value.pool.field.name);
  rows.columns.push_back(std::move(value.pool));
  rows.term = {Sort::other,
               "SELECT {0}, found AS " + name + " FROM {1}, LATERAL {2} " + fresh_name('t'),
               "SELECT {0}, {2} AS " + name + " FROM {1}",
               {std::move(rows.term), std::move(left.term), std::move(subquery)}};
  rows.term.defines = rows.columns.back().field.name;
  return rows;
}

}  // namespace cuvee::sim
