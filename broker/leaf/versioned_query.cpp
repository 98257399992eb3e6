#include "broker/leaf/versioned_query.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "broker/base/json_fields.h"
#include "broker/base/text.h"
#include "broker/bind/resolver.h"
#include "broker/compute/aggregates/aggregate_library.h"
#include "broker/compute/functions/functions.h"
#include "broker/compute/functions/regex.h"
#include "broker/sql/terms.h"
#include "broker/wire/object_state.h"

namespace cuvee {
namespace {

/// A function that has no exact stand-in on servers from before its release.
struct LateFunction {
  std::string_view name;
  PinotVersion since;
  std::size_t operands_min = 0;  ///< Calls with fewer operands are older.
};

constexpr LateFunction late_functions[] = {
    {"arraytostring", pinot_1_3},  {"datetimeconvert", pinot_1_3, 5},
    {"intdiv", pinot_1_3},         {"isfinite", pinot_1_3},
    {"isinfinite", pinot_1_3},     {"isnan", pinot_1_3},
    {"moduloorzero", pinot_1_3},   {"negate", pinot_1_3},
    {"positivemodulo", pinot_1_3}, {"sha224", pinot_1_4},
};

constexpr std::size_t repeated_terms_max = 100'000;

/// Whether the table's config gives that column an FST index, in any of the ways to say so.
bool has_fst_index(const TableConfig& config, const std::string& column) {
  JsonFields sections(config.json);
  return std::ranges::any_of(sections.at("fieldConfigList"), [&](const Json& entry) {
    return JsonFields(entry).text("name") == column &&
           to_lower(dump_json(entry)).find("\"fst\"") != std::string::npos;
  });
}

}  // namespace

class VersionedQueryBuilder {
 public:
  VersionedQueryBuilder(const PinotQuery& query, PinotVersion version, const Schema& schema,
                        const TableConfig& config)
      : version_(version), schema_(schema), config_(config) {
    const auto option = query.options.find("enableNullHandling");
    null_handling_ = option != query.options.end() && equals_ignoring_case(option->second, "true");
    result_.query_ = query;
  }

  QueryResult<VersionedQuery> build() && {
    PinotQuery& query = result_.query_;
    if (query.filter) {
      CUVEE_TRY(adapt_filter(*query.filter));
    }
    for (std::vector<Expression>* clause : {&query.group_by, &query.order_by}) {
      for (Expression& item : *clause) {
        CUVEE_TRY(adapt_value(item));
      }
    }
    if (query.select[0].is_call(Op::distinct)) {
      CUVEE_TRY(adapt_value(query.select[0]));
    } else {
      CUVEE_TRY(adapt_select());
    }
    return std::move(result_);
  }

 private:
  using Conversion = VersionedQuery::Conversion;

  /// A stand-in may be something that the query asks for anyway, and servers drop repeats.
  QueryStatus adapt_select() {
    PinotQuery& query = result_.query_;
    ExpressionList selected;
    bool has_filtered = false;
    for (Expression& item : query.select) {
      Conversion conversion = Conversion::none;
      if (!is_aggregate(item)) {
        CUVEE_TRY(adapt_value(item));
      } else if (item.is_call(Op::filter)) {
        has_filtered = true;
        CUVEE_ASSIGN(conversion, adapt_aggregate(item.operands[0]));
        CUVEE_TRY(adapt_filter(item.operands[1]));
      } else {
        CUVEE_ASSIGN(conversion, adapt_aggregate(item));
      }
      result_.outputs_.push_back({selected.add_once(item), conversion});
      if (conversion == Conversion::time_of_value && null_handling_) {
        Expression& call = item.is_call(Op::filter) ? item.operands[0] : item;
        call = Expression::call("count", {call.operands[0]});
        result_.outputs_.back().count_position = selected.add_once(item);
      }
    }
    // Pinot 1.2 leaves out a group unless some aggregate takes one of its rows.
    if (has_filtered && !query.group_by.empty() && may_be_1_2()) {
      selected.add_once(Expression::count_rows());
    }
    query.select = selected.items();
    result_.reply_width_ = selected.size();
    return {};
  }

  QueryStatus adapt_filter(Expression& filter) {
    for (Expression& operand : filter.operands) {
      CUVEE_TRY(filter.is_call(OpFamily::connective) ? adapt_filter(operand)
                                                     : adapt_value(operand));
    }
    if (version_ < pinot_1_5 && filter.is_call(OpFamily::pattern)) {
      adapt_pattern(filter);
      // An FST index reads a pattern in a syntax of its own, which has no flags. An expression
      // keeps the server from using it.
      if (Expression& subject = filter.operands[0];
          subject.is_identifier() && has_fst_index(config_, subject.name)) {
        subject = Expression::cast(std::move(subject), Type::string);
      }
    }
    return {};
  }

  QueryStatus adapt_value(Expression& value) {
    if (value.is_identifier()) {
      return adapt_column(value);
    }
    for (Expression& operand : value.operands) {
      CUVEE_TRY(adapt_value(operand));
    }
    std::vector<Expression>& operands = value.operands;
    for (const LateFunction& late : late_functions) {
      if (value.is_call(late.name) && version_ < late.since &&
          operands.size() >= late.operands_min) {
        return needs(late.since, fmt::format("Function {}", value.name));
      }
    }
    if (value.is_call(Op::cast) && version_ < pinot_1_4) {
      const std::string target = to_upper(to_string(operands.back().value));
      if (target == "BYTES" || target == "VARBINARY") {
        return needs(pinot_1_4, "CAST to BYTES");
      }
    } else if (value.is_call(Op::regexp_like) && version_ < pinot_1_5) {
      adapt_pattern(value);
    } else if (value.is_call("regexpextract") && version_ < pinot_1_5) {
      CUVEE_TRY(adapt_extraction(value));
    } else if (value.is_call("rounddecimal") && version_ < pinot_1_5) {
      CUVEE_TRY(round_only_finite(value));
    } else if (value.is_call(Op::between) && may_be_1_2()) {
      CUVEE_TRY(afford_repeats(operands[0], 1));
      // Outside a filter, Pinot 1.2 compares its operands as doubles.
      value = Expression::call(Op::logical_and,
                               {Expression::call(Op::greater_or_equal, {operands[0], operands[1]}),
                                Expression::call(Op::less_or_equal, {operands[0], operands[2]})});
    } else if (version_ > pinot_1_5 && value.is_call("negate", "moduloorzero", "positivemodulo")) {
      // Later versions compute these in the type of their operands.
      for (Expression& operand : operands) {
        operand = Expression::cast(std::move(operand), Type::float64);
      }
    }
    return {};
  }

  /// Before 1.5, regexpExtract ignores case. Pinot 1.2 also gives the pattern in place of the
  /// default.
  QueryStatus adapt_extraction(Expression& call) {
    std::vector<Expression>& operands = call.operands;
    const std::string pattern = "(?-i)" + to_string(operands[1].value);
    operands[1] = Expression::text(pattern);
    if (operands.size() < 4 || !may_be_1_2()) {
      return {};
    }
    // Servers of every version treat a computed group or default alike.
    if (!operands[2].is_literal() || !operands[3].is_literal()) {
      return {};
    }
    if (operands[3].value.is_null()) {
      return needs(pinot_1_4, "Function regexpextract with NULL as its default");
    }
    // With an empty alternative the pattern always matches, and so shows how many groups it has.
    CUVEE_ASSIGN(const Regex regex, Regex::compile("|" + pattern, true));
    const Result<Regex::Groups> groups = regex.find("", 0);
    const Result<Value> group = parse_value(Type::int32, to_string(operands[2].value));
    if (!groups || !group || group->as_integer() >= std::ssize(*groups)) {
      return needs(pinot_1_4,
                   "Function regexpextract with a default for a group that is not there");
    }
    CUVEE_TRY(afford_repeats(operands[0], 1));
    Expression misses = Expression::call(
        Op::logical_not, {Expression::call(Op::regexp_like, {operands[0], operands[1]})});
    Expression fallback = Expression::text(to_string(operands[3].value));
    operands.pop_back();
    call =
        Expression::call(Op::case_when, {std::move(misses), std::move(fallback), std::move(call)});
    return {};
  }

  /// Before 1.5, roundDecimal fails on an infinity or NaN, or makes a LONG of it.
  QueryStatus round_only_finite(Expression& call) {
    const Type type = type_of(call.operands[0]);
    if (storage_of(type) == Storage::integer || type == Type::decimal) {
      return {};
    }
    CUVEE_TRY(afford_repeats(call.operands[0], 3));
    const auto real = [](double number) { return Expression::literal(Value::float64(number)); };
    const Expression value = Expression::cast(std::move(call.operands[0]), Type::float64);
    const Expression is_finite = Expression::call(
        Op::less_or_equal,
        {Expression::call("abs", {value}), real(std::numeric_limits<double>::max())});
    // A server computes each branch for all rows, so the call itself must never see such a value.
    call.operands[0] = Expression::call(Op::case_when, {is_finite, value, real(0)});
    call = Expression::call(Op::case_when, {is_finite, std::move(call), value});
    return {};
  }

  QueryStatus afford_repeats(const Expression& operand, std::size_t times) {
    terms_repeated_ += times * count_terms(operand);
    if (terms_repeated_ > repeated_terms_max) {
      return needs(pinot_1_5,
                   "A query that nests roundDecimal, regexpExtract or BETWEEN so deeply");
    }
    return {};
  }

  /// Gives UNKNOWN for an expression that reads a column that the schema does not list, such as
  /// `$ts$DAY`.
  [[nodiscard]] Type type_of(const Expression& value) const {
    const QueryResult<Evaluator> typed =
        Evaluator::compile(value, columns_, {.null_handling = null_handling_});
    return typed ? typed->type() : Type::unknown;
  }

  QueryStatus adapt_column(const Expression& column) {
    if (column.name == "$partitionId" && version_ < pinot_1_5) {
      return needs(pinot_1_5, "Column $partitionId");
    }
    const Field* field = find_virtual_column(column.name);
    field = field != nullptr ? field : schema_.find(column.name);
    if (field != nullptr && !columns_.find(column)) {
      columns_.add(column, field->type);
    }
    return {};
  }

  /// Before 1.5, REGEXP_LIKE ignores case and has no third operand, so the pattern must say which
  /// it wants. LIKE ignores case in every version.
  static void adapt_pattern(Expression& call) {
    if (call.is_call(Op::regexp_like)) {
      const bool ignores_case =
          call.operands.size() > 2 && equals_ignoring_case(to_string(call.operands[2].value), "i");
      call.operands.resize(2);
      call.operands[1] =
          Expression::text((ignores_case ? "(?i)" : "(?-i)") + to_string(call.operands[1].value));
    }
  }

  QueryResult<Conversion> adapt_aggregate(Expression& call) {
    for (Expression& operand : call.operands) {
      CUVEE_TRY(adapt_value(operand));
    }
    if (version_ >= pinot_1_5 || call.operands[0] == Expression::identifier("*")) {
      return Conversion::none;
    }
    const Type type = type_of(call.operands[0]);
    if (is_array(type)) {
      CUVEE_TRY(adapt_multi_value(call));
      return Conversion::none;
    }
    return replace_exact_aggregate(call, type);
  }

  /// The aggregates of LONGs and strings came with 1.5.
  QueryResult<Conversion> replace_exact_aggregate(Expression& call, Type type) const {
    const Expression value = call.operands[0];
    const Expression whole = is_whole_type(type) ? value : Expression::cast(value, Type::int64);
    if (call.is_call("sumlong", "sumint")) {
      call = Expression::call("sumprecision", {whole});
      return Conversion::decimal_to_long;
    }
    if (call.is_call("minlong", "maxlong")) {
      // With each value as its own time, the first is the least.
      call = Expression::call(call.is_call("minlong") ? "firstwithtime" : "lastwithtime",
                              {whole, whole, Expression::text("LONG")});
      return Conversion::time_of_value;
    }
    if (call.is_call("minstring", "maxstring")) {
      if (type != Type::string && type != Type::json) {
        return needs(pinot_1_5, fmt::format("Function {} of {}", call.name, to_string(type)));
      }
      const bool is_least = call.is_call("minstring");
      call = Expression::call("distinctcount", {value});
      return is_least ? Conversion::least_in_set : Conversion::greatest_in_set;
    }
    return Conversion::none;
  }

  /// Before 1.5, an aggregate takes a multi-value column only by its name with "mv", and several of
  /// those know nothing of null handling.
  QueryStatus adapt_multi_value(Expression& call) const {
    const AggregateSpelling spelling = read_aggregate_name(call.name);
    const std::string name = canonical_function_name(spelling.function->name);
    const std::string feature = fmt::format("Function {} of a multi-value column", call.name);
    if (name == "distinctcountsmarthll") {
      return {};
    }
    if (name == "arrayagg") {
      return needs(pinot_1_5, feature);
    }
    const unsigned traits = spelling.function->traits;
    const bool skips_nulls =
        null_handling_ && (traits & AggregateFunction::nulls_as_defaults) == 0 &&
        !(spelling.has_mv_suffix && (traits & AggregateFunction::mv_nulls_as_defaults) != 0);
    constexpr std::string_view aware_in_1_4[] = {"avg", "count",       "max",
                                                 "min", "minmaxrange", "sum"};
    const PinotVersion since = std::ranges::count(aware_in_1_4, name) > 0 ? pinot_1_4 : pinot_1_5;
    if (skips_nulls && version_ < since) {
      return needs(since, feature + ", with null handling,");
    }
    call.name += spelling.has_mv_suffix ? "" : "mv";
    return {};
  }

  /// Servers of 1.2 and 1.3 name no version, so they cannot be told apart.
  [[nodiscard]] bool may_be_1_2() const { return version_ <= pinot_1_3; }

  [[nodiscard]] static QueryError needs(PinotVersion since, std::string_view feature) {
    return named_error(ErrorCode::query_validation,
                       fmt::format("{} needs servers of Pinot {}", feature, to_string(since)));
  }

  PinotVersion version_;
  const Schema& schema_;
  const TableConfig& config_;
  bool null_handling_ = false;
  Layout columns_;  ///< The columns met so far.
  /// Some stand-ins repeat an operand, so nested calls could make a short query huge.
  std::size_t terms_repeated_ = 0;
  VersionedQuery result_;
};

QueryResult<VersionedQuery> VersionedQuery::make(const PinotQuery& query, PinotVersion version,
                                                 const Schema& schema, const TableConfig& config) {
  return VersionedQueryBuilder(query, version, schema, config).build();
}

Result<Batch> VersionedQuery::restore(Batch rows) const {
  if (outputs_.empty() || rows.row_count() == 0) {
    return rows;
  }
  if (rows.columns.size() != reply_width_) {
    return invalid(
        fmt::format("the reply has {} columns in place of {}", rows.columns.size(), reply_width_));
  }
  const auto is_in_place = [position = std::size_t{0}](const Output& output) mutable {
    return output.position == position++ && output.conversion == Conversion::none;
  };
  if (outputs_.size() == reply_width_ && std::ranges::all_of(outputs_, is_in_place)) {
    return rows;
  }
  Batch restored;
  for (const Output& output : outputs_) {
    CUVEE_ASSIGN(Column column, convert_all(rows, output));
    restored.add(rows.names[output.position], std::move(column));
  }
  return restored;
}

Result<Column> VersionedQuery::convert_all(const Batch& rows, const Output& output) {
  const Column& sent = rows.columns[output.position];
  if (output.conversion == Conversion::none) {
    return sent;
  }
  const Column* counts = output.count_position ? &rows.columns[*output.count_position] : nullptr;
  if (sent.type() != Type::object || (counts != nullptr && counts->type() != Type::int64)) {
    return invalid(fmt::format("the reply has no state of {}", rows.names[output.position]));
  }
  const bool is_text = output.conversion == Conversion::least_in_set ||
                       output.conversion == Conversion::greatest_in_set;
  Column states(is_text ? Type::string : Type::int64);
  for (std::size_t row = 0; row < sent.size(); ++row) {
    Value state;
    if (!sent.is_null(row) && (counts == nullptr || counts->integer(row) > 0)) {
      CUVEE_ASSIGN(state, convert(sent.text(row), output.conversion));
    }
    states.append(state);
  }
  return states;
}

Result<Value> VersionedQuery::convert(std::string_view state, Conversion conversion) {
  if (conversion == Conversion::decimal_to_long) {
    CUVEE_ASSIGN(const Decimal sum,
                 Decimal::decode(open_object(state, ObjectKind::decimal).rest()));
    if (Decimal(sum.to_int64()) != sum) {
      return invalid("the sum does not fit a LONG");
    }
    return Value::int64(sum.to_int64());
  }
  if (conversion == Conversion::time_of_value) {
    // Over no rows the time is the far end of the range, as minLong and maxLong have it.
    ByteReader reader = open_object(state, ObjectKind::long_with_time);
    std::ignore = reader.int64();
    const std::int64_t time = reader.int64();
    if (!reader.done()) {
      return unreadable_state();
    }
    return Value::int64(time);
  }
  CUVEE_ASSIGN(const Column set, decode_set(state));
  if (set.size() > 0 && set.type() != Type::string) {
    return unreadable_state();
  }
  const int sign = conversion == Conversion::least_in_set ? -1 : 1;
  std::size_t best = 0;
  for (std::size_t row = 1; row < set.size(); ++row) {
    best = sign * compare_strings(set.text(row), set.text(best)) > 0 ? row : best;
  }
  return set.size() == 0 ? Value() : set.value(best);
}

}  // namespace cuvee
