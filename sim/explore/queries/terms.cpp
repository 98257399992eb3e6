#include "sim/explore/queries/terms.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "broker/base/text.h"
#include "sim/check/record/tokens.h"
#include "sim/format/references.h"

namespace cuvee::sim {
namespace {

/// Pinot unescapes a literal's quotes twice, and SQLite's statements end at a NUL.
bool can_be_spelt(const std::string& text) {
  return text.find("''") == std::string::npos && text.find('\0') == std::string::npos;
}

bool is_named_as_in_json_each(const ColumnPool& pool) {
  static constexpr std::array<std::string_view, 10> names = {
      "key", "value", "type", "atom", "id", "parent", "fullkey", "path", "json", "root"};
  return std::ranges::count(names, to_lower(pool.field.name)) > 0;
}

bool is_plain_list(const ColumnPool& pool) {
  const Type element = element_type(pool.field.type);
  return is_array(pool.field.type) && (element == Type::string || is_whole_type(element)) &&
         !is_named_as_in_json_each(pool) && !pool.has(is_empty_list);
}

}  // namespace

std::string spell_text(const std::string& text) {
  return "'" + absl::StrReplaceAll(escape_references(text), {{"'", "''"}}) + "'";
}

Term literal_of(const Value& value) {
  using enum Term::Sort;
  if (value.type() == Type::bytes) {
    const std::string digits = "'" + to_hex(value.as_text()) + "'";
    return {other, "X" + digits, digits};
  }
  if (is_character_type(value.type())) {
    return alike(other, spell_text(can_be_spelt(value.as_text()) ? value.as_text() : "null"));
  }
  if (value.type() == Type::boolean) {
    return alike(other, to_string(value));
  }
  if (storage_of(value.type()) == Storage::integer) {
    return alike(other, fmt::to_string(value.as_integer()));
  }
  if (!std::isfinite(value.to_double())) {
    return alike(other, "0");
  }
  const bool is_decimal = value.type() == Type::decimal;
  const std::string digits =
      is_decimal ? value.as_decimal().to_plain_string() : fmt::to_string(value.as_real());
  return {other, digits,
          is_decimal || is_long_real(value) ? "as_double('" + digits + "')" : digits};
}

std::string spell_name(const std::string& name) {
  static constexpr std::array<std::string_view, 12> safe = {"note",   "tags",  "region", "amount",
                                                            "item",   "price", "weight", "paid",
                                                            "serial", "ts",    "sales",  "stock"};
  const bool is_word = std::ranges::all_of(name, [](char letter) {
    return absl::ascii_islower(static_cast<unsigned char>(letter)) || letter == '_';
  });
  if (std::ranges::count(safe, name) > 0 || (is_word && name.starts_with("sales_"))) {
    return name;
  }
  return check::quote_name(name);
}

bool TermMaker::can_query(const ColumnPool& column) {
  const Type type = column.field.type;
  if (type == Type::float32 || type == Type::float64) {
    return !column.has(is_odd_real);
  }
  return is_whole_type(type) || type == Type::boolean || type == Type::timestamp ||
         type == Type::string || type == Type::bytes ||
         (type == Type::decimal && !column.has(is_long_decimal));
}

TermMaker::TermMaker(const Pools& columns, SqlMode mode, Dice& dice) : mode_(mode), dice_(dice) {
  for (const ColumnPool& pool : columns) {
    can_join_elements_ = can_join_elements_ && !is_named_as_in_json_each(pool);
    if (is_plain_list(pool)) {
      lists_.push_back(&pool);
    }
    if ((can_query(pool) || is_plain_list(pool) || pool.field.type == Type::json) &&
        !pool.is_rounded && (pool.field.type == Type::bytes || !pool.has(is_broken_text))) {
      operands_.push_back(&pool);
    }
    if (!can_query(pool)) {
      continue;
    }
    columns_.push_back(&pool);
    if (pool.field.type == Type::decimal) {
      decimals_.push_back(&pool);
    }
    if (pool.adds_up_exactly()) {
      summable_.push_back(&pool);
    }
    if (pool.holds_small_numbers()) {
      small_.push_back(&pool);
    }
    if (pool.holds_small_numbers() && storage_of(pool.field.type) == Storage::integer) {
      whole_.push_back(&pool);
    }
  }
}

Term TermMaker::column(const ColumnPool& pool) {
  const std::string& name = pool.field.name;
  const std::string spelt = (pool.source.empty() ? "" : pool.source + ".") + spell_name(name);
  const Sort sort = pool.field.type == Type::string ? Sort::text : Sort::other;
  return {
      .sort = pool.holds_small_numbers() ? Sort::number : sort,
      .sql = name.starts_with('$') ? name : spelt,
      .model = spelt,
      .reads = pool.source.empty() ? std::vector<std::string>() : std::vector{pool.source, name}};
}

Term TermMaker::in_doubles(Sort sort, const std::string& sql, const std::string& model,
                           std::vector<Term> operands) const {
  if (!mode_.multi_stage) {
    return {sort, sql, model, std::move(operands)};
  }
  const std::string told = absl::StrReplaceAll(
      model, {{"MIN(1.0 * {0},", "LEAST(1.0 * {0},"}, {"MAX(1.0 * {0},", "GREATEST(1.0 * {0},"}});
  return {sort, told, model, std::move(operands)};
}

Term TermMaker::arithmetic(Sort sort, const std::string& operation,
                           std::vector<Term> operands) const {
  return in_doubles(sort, "({0} " + operation + ")", "(1.0 * {0} " + operation + ")",
                    std::move(operands));
}

Term TermMaker::literal(const ColumnPool& pool) {
  const Value& value = dice_.pick(pool.values);
  const bool is_number = is_numeric(pool.field.type) || pool.field.type == Type::timestamp;
  Term spelt = literal_of(value.is_null() && is_number ? Value::int32(0) : pool.as_stored(value));
  if (pool.field.type == Type::timestamp && mode_.multi_stage) {
    spelt.sql = "CAST(" + spelt.sql + " AS TIMESTAMP)";
  }
  return spelt;
}

Term TermMaker::number(int depth) {
  if (depth == 0 || dice_.percent(50)) {
    return column(*dice_.pick(small_));
  }
  if (mode_.multi_stage && !whole_.empty() && dice_.percent(30)) {
    return integer(depth);
  }
  if (dice_.percent(15)) {
    const bool is_whole = dice_.percent(50);
    return {Sort::number,
            is_whole ? "CAST({0} AS LONG)" : "CAST({0} AS DOUBLE)",
            is_whole ? "CAST({0} AS BIGINT)" : "CAST({0} AS REAL)",
            {number(depth - 1)}};
  }
  if (dice_.percent(30)) {
    return numeric_function(depth);
  }
  if (dice_.percent(40)) {
    const std::string operation = dice_.one_of({"+ {1}", "- {1}"});
    return arithmetic(Sort::number, operation, {number(depth - 1), number(depth - 1)});
  }
  const std::string operation = dice_.one_of({"+ 1", "- 2", "+ 0.5", "* 2", "* 3", "/ 2", "/ 4"});
  return arithmetic(Sort::number, operation, {number(depth - 1)});
}

Term TermMaker::numeric_function(int depth) {
  // Operands are made DOUBLEs first, since Pinot would round an INT beside a FLOAT.
  static constexpr std::array<std::array<const char*, 2>, 12> forms = {{
      {"ABS({0} - {1})", "ABS(1.0 * {0} - {1})"},
      {"FLOOR({0} + {1})", "FLOOR(1.0 * {0} + {1})"},
      {"LEAST({0} + 0, {1} + 0)", "MIN(1.0 * {0}, 1.0 * {1})"},
      {"GREATEST({0} + 0, {1} + 0)", "MAX(1.0 * {0}, 1.0 * {1})"},
      {"COALESCE({0} + 0, {1} + 0)", "COALESCE(1.0 * {0}, 1.0 * {1})"},
      {"CAST({0} + {1} AS BIGINT)", "CAST(1.0 * {0} + {1} AS BIGINT)"},
      {"CASE WHEN {0} > 2 THEN {1} + 0 ELSE 1.5 END",
       "CASE WHEN {0} > 2 THEN 1.0 * {1} ELSE 1.5 END"},
      {"CASE {0} + 0 WHEN 1 THEN {1} + 0 WHEN 2 THEN 0.5 ELSE 1.5 END",
       "CASE 1.0 * {0} WHEN 1 THEN 1.0 * {1} WHEN 2 THEN 0.5 ELSE 1.5 END"},
      {"add({0}, {1})", "(1.0 * {0} + {1})"},
      {"sub({0}, {1})", "(1.0 * {0} - {1})"},
      {"mult({0} + {1}, 2)", "((1.0 * {0} + {1}) * 2)"},
      {"div({0} + {1}, 4)", "((1.0 * {0} + {1}) / 4)"},
  }};
  auto [sql, model] = forms[dice_.between(0, std::ssize(forms) - 1)];
  // Without null handling, COALESCE finds the nulls under defaults, which the model does not hold.
  if (std::string_view(sql).starts_with("COALESCE") && !mode_.null_handling) {
    sql = model =
        "COALESCE(CASE WHEN {0} = {0} THEN 1.0 * {0} END, "
        "CASE WHEN {1} = {1} THEN 1.0 * {1} END)";
  }
  Term call = in_doubles(Sort::number, sql, model, {number(depth - 1), number(depth - 1)});
  if (mode_.multi_stage && absl::ascii_islower(sql[0])) {
    call.sql = absl::StrReplaceAll(sql, {{"{0}", "1.0 * {0}"}});
  }
  return call;
}

/// These are the functions that SQLite computes alike, even outside ASCII.
Term TermMaker::text_function(const ColumnPool& pool) {
  static constexpr std::array<std::array<const char*, 2>, 6> forms = {{
      {"CONCAT({0}, {1}, '-')", "({0} || '-' || {1})"},
      {"REPLACE({0}, 'a', {1})", "REPLACE({0}, 'a', {1})"},
      {"TRIM(CONCAT({1}, {0}))", "TRIM({1} || {0})"},
      {"TRIM(LEADING 'N' FROM {0})", "LTRIM({0}, 'N')"},
      {"TRIM(TRAILING 'é' FROM {0})", "RTRIM({0}, 'é')"},
      {"CASE WHEN contains({0}, 'o') THEN {0} ELSE {1} END",
       "CASE WHEN INSTR({0}, 'o') > 0 THEN {0} ELSE {1} END"},
  }};
  const auto& [sql, model] = forms[dice_.between(0, std::ssize(forms) - 1)];
  return {Sort::text, sql, model, {column(pool), literal(pool)}};
}

std::optional<TypedTerm> TermMaker::element_key() {
  if (lists_.empty() || !can_join_elements_) {
    return std::nullopt;
  }
  const ColumnPool& list = *dice_.pick(lists_);
  const std::string alias = check::quote_name("each " + list.field.name);
  TypedTerm key{{Sort::other,
                 mode_.multi_stage ? "ARRAY_TO_MV({0})" : "{0}",
                 alias + ".value",
                 {column(list)}},
                {.field = {.type = element_type(list.field.type)}}};
  key.term.model_joins = fmt::format(", json_each({}) {}", column(list).model, alias);
  for (const Value& value : list.values) {
    std::ranges::copy(value.elements(), std::back_inserter(key.pool.values));
  }
  return key;
}

Term TermMaker::key() {
  if (std::optional<TypedTerm> call = dice_.percent(20) ? library_key() : std::nullopt) {
    return std::move(call->term);
  }
  if (!decimals_.empty() && dice_.percent(8)) {
    return decimal_arithmetic().term;
  }
  if (!small_.empty() && dice_.percent(20)) {
    return number(2);
  }
  if (!whole_.empty() && dice_.percent(3)) {
    return alike(Sort::other, "CAST({0} AS VARCHAR)", {column(*dice_.pick(whole_))});
  }
  const ColumnPool& pool = *dice_.pick(columns_);
  if (pool.field.type == Type::timestamp && dice_.percent(30)) {
    // The way through text gives the same instant in every zone, as long as it is one zone.
    return {Sort::other, "CAST(CAST({0} AS VARCHAR) AS TIMESTAMP)", "{0}", {column(pool)}};
  }
  return pool.field.type == Type::string && dice_.percent(15) ? text_function(pool) : column(pool);
}

Term TermMaker::output() {
  if (std::optional<Term> call =
          !mode_.is_exact && dice_.percent(50) ? library_output() : std::nullopt) {
    return *std::move(call);
  }
  if (small_.empty() || dice_.percent(85)) {
    return key();
  }
  const ColumnPool& pool = *dice_.pick(small_);
  if (storage_of(pool.field.type) == Storage::integer && dice_.percent(50)) {
    return alike(Sort::other, "({0} % 3)", {column(pool)});
  }
  const std::string operation = dice_.one_of({"/ 3", "* -2", "/ 0.1"});
  return arithmetic(Sort::other, operation, {column(pool)});
}

Term TermMaker::numeric_aggregate(const std::string& of, Term operand, bool may_be_distinct) {
  std::vector<Term> operands = {std::move(operand)};
  const std::string filter = dice_.percent(15) ? " FILTER (WHERE {1})" : "";
  if (!filter.empty()) {
    operands.push_back(condition(1));
  }
  const bool is_distinct = may_be_distinct && (of == "SUM" || of == "AVG") && dice_.percent(10);
  // Without null handling, AVG(DISTINCT) of no rows is NaN, which SQLite cannot compare.
  const std::string distinct = is_distinct && (of == "SUM" || mode_.has_nulls()) ? "DISTINCT " : "";
  const std::string sql = of + "(" + distinct + "{0})" + filter;
  std::string model = of + "(" + distinct + "1.0 * {0})" + filter;
  // Without null handling, Pinot gives numbers for no rows.
  if (!mode_.has_nulls()) {
    model = of == "SUM" ? "TOTAL(" + distinct + "{0})" + filter
                        : fmt::format("IFNULL({}, {}9e999)", model, of == "MIN" ? "" : "-");
  }
  return in_doubles(Sort::aggregate, sql, model, std::move(operands));
}

Term TermMaker::summand(int depth) {
  TermMaker exact = *this;
  exact.small_ = summable_;
  return exact.number(depth);
}

Term TermMaker::rounded_total() {
  const auto& pools = !decimals_.empty() && dice_.percent(40) ? decimals_ : small_;
  if (pools.empty()) {
    return count_of_rows();
  }
  const std::string of = dice_.one_of({"SUM", "AVG"});
  const ColumnPool& pool = *dice_.pick(pools);
  // Servers cannot send a set of decimals.
  Term total = numeric_aggregate(of, column(pool), pool.field.type != Type::decimal);
  if (mode_.multi_stage && !pool.holds_integers()) {
    // The dialect then adds in the column's own type.
    total.sql = absl::StrReplaceAll(total.sql, {{"1.0 * ", ""}});
  }
  return total;
}

Term TermMaker::aggregate() {
  if (std::optional<TypedTerm> call = dice_.percent(20) ? library_aggregate() : std::nullopt;
      call && call->pool.holds_integers()) {
    return std::move(call->term);
  }
  const int kind = dice_.between(0, 99);
  if (kind < 15) {
    const ColumnPool& pool = *dice_.pick(columns_);
    // Servers cannot send a set of decimals.
    const bool is_distinct =
        dice_.percent(66) && (mode_.multi_stage || pool.field.type != Type::decimal);
    return alike(Sort::aggregate, is_distinct ? "COUNT(DISTINCT {0})" : "COUNT({0})",
                 {column(pool)});
  }
  if (kind < 20) {
    return alike(Sort::aggregate,
                 dice_.one_of({"COUNT(*) FILTER (WHERE {0})", "COUNT(1) FILTER (WHERE {0})"}),
                 {condition(1)});
  }
  if (kind < 40 || small_.empty()) {
    return count_of_rows();
  }
  if (kind < 45) {
    return in_doubles(Sort::aggregate, "minMaxRange({0})",
                      mode_.has_nulls() ? "(1.0 * MAX({0}) - MIN({0}))"
                                        : "IFNULL(1.0 * MAX({0}) - MIN({0}), -9e999)",
                      {number(1)});
  }
  if (kind < 65 && mode_.multi_stage) {
    TypedTerm exact = typed_aggregate();
    return is_numeric(exact.pool.field.type) ? std::move(exact.term) : count_of_rows();
  }
  if (summable_.empty() || dice_.percent(25)) {
    const std::string of = dice_.one_of({"MIN", "MAX"});
    return numeric_aggregate(of, number(1));
  }
  if (kind < 92) {
    const std::string of = dice_.one_of({"SUM", "SUM", "SUM", "AVG"});
    return numeric_aggregate(of, summand(1));
  }
  const std::string operation = dice_.one_of({"/ {1}", "+ {1}", "- {1}", "* 2"});
  return arithmetic(Sort::aggregate, operation,
                    {numeric_aggregate("SUM", summand(0)), count_of_rows()});
}

}  // namespace cuvee::sim
