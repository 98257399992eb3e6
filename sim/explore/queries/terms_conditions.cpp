#include <fmt/format.h>

#include <string>
#include <utility>

#include "sim/explore/queries/terms.h"

namespace cuvee::sim {

std::string TermMaker::relation() { return dice_.one_of({"=", "<>", "!=", "<", "<=", ">", ">="}); }

Term TermMaker::element_match(const ColumnPool& pool) {
  const Term element =
      alike(Sort::other, spell_text(dice_.pick(dice_.pick(pool.values).elements()).as_text()));
  const std::string sign = dice_.one_of({"=", "=", "<>", ">", "<="});
  // One element is enough, but <> speaks of all.
  const std::string model =
      fmt::format("{}EXISTS (SELECT 1 FROM json_each({{0}}) WHERE value {} {{1}})",
                  sign == "<>" ? "NOT " : "", sign == "<>" ? "=" : sign);
  return {Sort::condition, "{0} " + sign + " {1}", model, {column(pool), element}};
}

Term TermMaker::text_match(const ColumnPool& pool) {
  if (dice_.percent(25)) {
    const auto [expression, glob] = dice_.one_of<std::pair<std::string, std::string>>(
        {{"^[A-M]", "[A-M]*"}, {"o", "*o*"}, {"^N.", "N?*"}});
    return {Sort::condition,
            "REGEXP_LIKE({0}, '" + expression + "')",
            "{0} GLOB '" + glob + "'",
            {column(pool)}};
  }
  const std::string pattern = dice_.one_of({"c%", "%A", "N_", "%o%", "%", "_%'%", "", "__"});
  const std::string negation = dice_.percent(25) ? "NOT " : "";
  return alike(Sort::condition, "{0} " + negation + "LIKE " + spell_text(pattern), {column(pool)});
}

Term TermMaker::comparison() {
  if (!lists_.empty() && dice_.percent(20)) {
    return element_match(*dice_.pick(lists_));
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
    return text_match(pool);
  }
  // Without null handling IS NULL finds rows that hold a default, which a model cannot tell apart.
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
  if (kind >= 97) {
    return alike(Sort::condition, dice_.one_of({"1 = 0", "1 = 0", "2 > 1"}));
  }
  return alike(Sort::condition, kind >= 90 ? "{1} " + sign + " {0}" : "{0} " + sign + " {1}",
               {column(pool), literal(pool)});
}

Term TermMaker::condition(int depth) {
  if (depth == 0 || dice_.percent(55)) {
    return comparison();
  }
  if (dice_.percent(20)) {
    return alike(Sort::condition, "NOT ({0})", {condition(depth - 1)});
  }
  const std::string joined = dice_.one_of({"({0} AND {1})", "({0} OR {1})"});
  return alike(Sort::condition, joined, {condition(depth - 1), condition(depth - 1)});
}

Term TermMaker::condition_on_groups() {
  const std::string sign = relation();
  const std::string bound = dice_.one_of({"0", "1", "2", "3", "10"});
  Term test = alike(Sort::condition, "{0} " + sign + " " + bound, {aggregate()});
  if (dice_.percent(80)) {
    return test;
  }
  const std::string joined = dice_.one_of({"({0} AND {1})", "({0} OR {1})"});
  return alike(Sort::condition, joined, {std::move(test), condition_on_groups()});
}

}  // namespace cuvee::sim
