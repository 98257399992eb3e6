#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "sim/explore/queries/terms.h"

namespace cuvee::sim {

std::string TermMaker::relation() { return dice_.one_of({"=", "<>", "!=", "<", "<=", ">", ">="}); }

std::optional<Term> TermMaker::element_match() {
  if (lists_.empty()) {
    return std::nullopt;
  }
  const ColumnPool& pool = *dice_.pick(lists_);
  const auto element = [&] { return literal_of(dice_.pick(dice_.pick(pool.values).elements())); };
  // One element is enough, but <> and NOT IN speak of all.
  const auto [test, denied] =
      dice_.one_of<std::pair<std::string, std::string>>({{"= {1}", ""},
                                                         {"> {1}", ""},
                                                         {"<= {1}", ""},
                                                         {"IN ({1}, {2})", ""},
                                                         {"<> {1}", "= {1}"},
                                                         {"NOT IN ({1}, {2})", "IN ({1}, {2})"}});
  return Term{Sort::condition,
              (mode_.multi_stage ? "ARRAY_TO_MV({0}) " : "{0} ") + test,
              fmt::format("{}EXISTS (SELECT 1 FROM json_each({{0}}) WHERE value {})",
                          denied.empty() ? "" : "NOT ", denied.empty() ? test : denied),
              {column(pool), element(), element()}};
}

Term TermMaker::text_match(const ColumnPool& pool, bool is_filter) {
  if (dice_.percent(25)) {
    const auto [expression, glob] = dice_.one_of<std::pair<std::string, std::string>>(
        {{"^[A-M]", "[A-M]*"}, {"o", "*o*"}, {"^N.", "N?*"}});
    return {Sort::condition,
            "REGEXP_LIKE({0}, '" + expression + "')",
            "{0} GLOB '" + glob + "'",
            {column(pool)}};
  }
  if ((is_filter || mode_.multi_stage) && dice_.percent(12)) {
    return alike(Sort::condition,
                 dice_.one_of({"{0} LIKE '%!%' ESCAPE '!'", "{0} LIKE 'a!_%' ESCAPE '!'"}),
                 {column(pool)});
  }
  const std::string pattern = dice_.one_of({"c%", "%A", "N_", "%o%", "%", "_%'%", "", "__"});
  const std::string negation = dice_.percent(25) ? "NOT " : "";
  return alike(Sort::condition, "{0} " + negation + "LIKE " + spell_text(pattern), {column(pool)});
}

Term TermMaker::stored_null_test(const ColumnPool& pool) {
  // An outer join makes nulls of its own.
  const std::string is_null =
      fmt::format(R"(({{0}} IS NULL OR INSTR({}"$nulls", ',{},') > 0))",
                  pool.source.empty() ? "" : pool.source + ".", pool.field.name);
  const std::string is_other = fmt::format("({} OR {{0}} <> {{1}})", is_null);
  std::vector<std::pair<std::string, std::string>> forms = {{"{0} IS NULL", is_null},
                                                            {"{0} IS NOT NULL", "NOT " + is_null}};
  if ((!mode_.multi_stage || mode_.column_based_nulls) &&
      (pool.field.type == Type::string || pool.field.type == Type::int64)) {
    forms.emplace_back("({0} IS DISTINCT FROM {1})", is_other);
    forms.emplace_back("({0} IS NOT DISTINCT FROM {1})", "NOT " + is_other);
    forms.emplace_back("COALESCE({0}, {1}) = {2}",
                       fmt::format("IIF({}, {{1}}, {{0}}) = {{2}}", is_null));
  }
  const auto& [sql, model] = dice_.pick(forms);
  return {Sort::condition, sql, model, {column(pool), literal(pool), literal(pool)}};
}

Term TermMaker::multi_stage_comparison() {
  const ColumnPool& pool = *dice_.pick(columns_);
  const ColumnPool& other = *dice_.pick(columns_);
  const std::string negation = dice_.percent(40) ? "NOT " : "";
  const std::string sign = relation();
  std::vector<Term> parts = {column(pool),  literal(pool),  literal(pool),
                             column(other), literal(other), literal(other)};
  switch (dice_.between(0, 3)) {
    case 0:
      return alike(Sort::condition, "{0} " + negation + "IN ({1}, NULL)", std::move(parts));
    case 1:
      return {Sort::condition, "{0} " + negation + "BETWEEN SYMMETRIC {1} AND {2}",
              "{0} " + negation + "BETWEEN MIN({1}, {2}) AND MAX({1}, {2})", std::move(parts)};
    case 2:
      return alike(Sort::condition, "({0}, {3}) " + sign + " ({1}, {4})", std::move(parts));
    default:
      return {Sort::condition, "({0}, {3}) " + negation + "IN (({1}, {4}), ({2}, {5}))",
              "({0}, {3}) " + negation + "IN (VALUES ({1}, {4}), ({2}, {5}))", std::move(parts)};
  }
}

Term TermMaker::comparison(bool is_filter) {
  // Only a server's filter matches elements, and a multi-stage condition may not become one.
  if (is_filter && !lists_.empty() && !mode_.multi_stage && dice_.percent(20)) {
    return *element_match();
  }
  if (!decimals_.empty() && dice_.percent(15)) {
    return decimal_comparison();
  }
  if (mode_.multi_stage && dice_.percent(10)) {
    return multi_stage_comparison();
  }
  const ColumnPool& pool = *dice_.pick(columns_);
  const int kind = dice_.between(0, 99);
  const std::string negation = dice_.percent(30) ? "NOT " : "";
  const std::string sign = pool.field.type == Type::boolean ? "=" : relation();
  if (kind < 12) {
    return alike(Sort::condition, "{0} " + negation + "IN ({1}, {2}, {3})",
                 {column(pool), literal(pool), literal(pool), literal(pool)});
  }
  if (kind < 24 && pool.field.type != Type::boolean) {
    return alike(Sort::condition, "{0} " + negation + "BETWEEN {1} AND {2}",
                 {column(pool), literal(pool), literal(pool)});
  }
  if (kind < 34 && pool.field.type == Type::boolean) {
    const std::string truth = dice_.one_of({"TRUE", "FALSE"});
    return alike(Sort::condition, "{0} IS " + negation + truth, {column(pool)});
  }
  if (kind < 34 && pool.field.type == Type::string && !pool.has(is_broken_text)) {
    return text_match(pool, is_filter);
  }
  if (kind < 44 && mode_.finds_stored_nulls && !pool.is_computed &&
      pool.has([](const Value& value) { return value.is_null(); })) {
    return stored_null_test(pool);
  }
  if (kind < 44 && mode_.has_nulls()) {
    const bool is_plain = !mode_.multi_stage || (mode_.null_handling && mode_.column_based_nulls);
    const std::string indirect =
        mode_.null_handling ? "({0} = {0})" : "(CASE WHEN {0} = {0} THEN 1 END)";
    const std::string tested = is_plain ? "{0}" : indirect;
    return alike(Sort::condition, tested + " IS " + negation + "NULL", {column(pool)});
  }
  if (kind < 52 && !small_.empty()) {
    return alike(Sort::condition, "{0} " + sign + " {1}", {number(1), number(1)});
  }
  if (kind < 62 && !small_.empty()) {
    const std::string bound = dice_.one_of({"1.5", "-0.5", "2.0", "4", "5000000000"});
    return alike(Sort::condition, "{0} " + sign + " " + bound, {number(2)});
  }
  if (kind < 66 && mode_.null_handling) {
    return alike(Sort::condition, "({0} IS " + negation + "DISTINCT FROM {1})",
                 {column(pool), literal(pool)});
  }
  if (kind >= 95 && is_filter) {
    const auto [sql, model] = dice_.one_of<std::pair<std::string, std::string>>(
        {{"1 = 0", "1 = 0"},
         {"1 = 0", "1 = 0"},
         {"2 > 1", "2 > 1"},
         {"NULLIF(1, 2) = 1", "1 = 1"},
         {"CAST(now() AS BIGINT) - ago('PT1H') = 3600000", "1 = 1"}});
    return {Sort::condition, sql, model};
  }
  return alike(Sort::condition, kind >= 88 ? "{1} " + sign + " {0}" : "{0} " + sign + " {1}",
               {column(pool), literal(pool)});
}

Term TermMaker::condition(int depth) {
  if (depth == 0 || dice_.percent(55)) {
    std::optional<Term> call = dice_.percent(20) ? library_condition() : std::nullopt;
    return call ? *std::move(call) : comparison(true);
  }
  if (dice_.percent(20)) {
    return alike(Sort::condition, "NOT ({0})", {condition(depth - 1)});
  }
  const std::string joined = dice_.one_of({"({0} AND {1})", "({0} OR {1})"});
  return alike(Sort::condition, joined, {condition(depth - 1), condition(depth - 1)});
}

Term TermMaker::condition_on_groups(const std::vector<Term>& keys) {
  const std::string sign = relation();
  const std::string bound = dice_.one_of({"0", "1", "2", "3", "10"});
  Term test = alike(Sort::condition, "{0} " + sign + " " + bound, {aggregate()});
  for (const ColumnPool* pool : columns_) {
    if (std::ranges::count(keys, column(*pool)) > 0 && dice_.percent(25)) {
      test = test_of({column(*pool), *pool});
    }
  }
  if (dice_.percent(70)) {
    return test;
  }
  const std::string joined = dice_.one_of({"({0} AND {1})", "({0} OR {1})"});
  return alike(Sort::condition, joined, {std::move(test), condition_on_groups(keys)});
}

}  // namespace cuvee::sim
