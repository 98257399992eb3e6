#include "broker/plan/versioned_query.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "broker/compute/aggregate_library.h"
#include "broker/compute/functions.h"
#include "broker/protocol/json_fields.h"
#include "broker/protocol/object_state.h"
#include "broker/protocol/text.h"
#include "broker/sql/resolver.h"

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

Expression text_literal(std::string text) {
  return Expression::literal(Value::string(std::move(text)));
}

Expression cast_call(Expression value, Type type) {
  return Expression::call("cast", {std::move(value), text_literal(std::string(to_string(type)))});
}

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
      : version_(version), schema_(schema), config_(config), result_() {
    const auto option = query.options.find("enableNullHandling");
    result_.null_handling_ =
        option != query.options.end() && equals_ignoring_case(option->second, "true");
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
    if (query.select[0].is_call("distinct")) {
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
      } else if (item.is_call("filter")) {
        has_filtered = true;
        CUVEE_ASSIGN(conversion, adapt_aggregate(item.operands[0]));
        CUVEE_TRY(adapt_filter(item.operands[1]));
      } else {
        CUVEE_ASSIGN(conversion, adapt_aggregate(item));
      }
      result_.outputs_.push_back({selected.add_once(item), conversion});
    }
    // Pinot 1.2 leaves out a group unless some aggregate takes one of its rows.
    if (has_filtered && !query.group_by.empty() && may_be_1_2()) {
      selected.add_once(Expression::call("count", {Expression::identifier("*")}));
    }
    query.select = selected.items();
    result_.reply_width_ = selected.size();
    return {};
  }

  QueryStatus adapt_filter(Expression& filter) {
    const bool is_connective =
        filter.is_call("AND") || filter.is_call("OR") || filter.is_call("NOT");
    for (Expression& operand : filter.operands) {
      CUVEE_TRY(is_connective ? adapt_filter(operand) : adapt_value(operand));
    }
    if (version_ < pinot_1_5 && (filter.is_call("REGEXP_LIKE") || filter.is_call("LIKE"))) {
      adapt_pattern(filter);
      // An FST index reads a pattern in a syntax of its own, which has no flags. An expression
      // keeps the server from using it.
      if (Expression& subject = filter.operands[0];
          subject.is_identifier() && has_fst_index(config_, subject.name)) {
        subject = cast_call(std::move(subject), Type::string);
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
    if (value.is_call("cast") && version_ < pinot_1_4) {
      const std::string target = to_upper(to_string(operands.back().value));
      if (target == "BYTES" || target == "VARBINARY") {
        return needs(pinot_1_4, "CAST to BYTES");
      }
    } else if (value.is_call("REGEXP_LIKE") && version_ < pinot_1_5) {
      adapt_pattern(value);
    } else if (value.is_call("BETWEEN") && may_be_1_2()) {
      // Outside a filter, Pinot 1.2 compares its operands as doubles.
      value = Expression::call(
          "AND", {Expression::call("GREATER_THAN_OR_EQUAL", {operands[0], operands[1]}),
                  Expression::call("LESS_THAN_OR_EQUAL", {operands[0], operands[2]})});
    } else if (version_ > pinot_1_5 && (value.is_call("negate") || value.is_call("moduloorzero") ||
                                        value.is_call("positivemodulo"))) {
      // Later versions compute these in the type of their operands.
      for (Expression& operand : operands) {
        operand = cast_call(std::move(operand), Type::float64);
      }
    }
    return {};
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
    if (call.is_call("REGEXP_LIKE")) {
      const bool ignores_case =
          call.operands.size() > 2 && equals_ignoring_case(to_string(call.operands[2].value), "i");
      call.operands.resize(2);
      call.operands[1] =
          text_literal((ignores_case ? "(?i)" : "(?-i)") + to_string(call.operands[1].value));
    }
  }

  QueryResult<Conversion> adapt_aggregate(Expression& call) {
    for (Expression& operand : call.operands) {
      CUVEE_TRY(adapt_value(operand));
    }
    if (version_ >= pinot_1_5 || call.operands[0] == Expression::identifier("*")) {
      return Conversion::none;
    }
    CUVEE_ASSIGN(
        const Evaluator typed,
        Evaluator::compile(call.operands[0], columns_, {.null_handling = result_.null_handling_}));
    if (is_array(typed.type())) {
      CUVEE_TRY(adapt_multi_value(call));
      return Conversion::none;
    }
    return replace_exact_aggregate(call, typed.type());
  }

  /// The aggregates of LONGs and strings came with 1.5.
  QueryResult<Conversion> replace_exact_aggregate(Expression& call, Type type) const {
    const Expression value = call.operands[0];
    const Expression whole =
        type == Type::int32 || type == Type::int64 ? value : cast_call(value, Type::int64);
    if (call.is_call("sumlong") || call.is_call("sumint")) {
      call = Expression::call("sumprecision", {whole});
      return Conversion::decimal_to_long;
    }
    if (call.is_call("minlong") || call.is_call("maxlong")) {
      // With each value as its own time, the first is the least. The time is kept as a LONG.
      call = Expression::call(call.is_call("minlong") ? "firstwithtime" : "lastwithtime",
                              {whole, whole, text_literal("DOUBLE")});
      return Conversion::time_of_value;
    }
    if (call.is_call("minstring") || call.is_call("maxstring")) {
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
        result_.null_handling_ && (traits & AggregateFunction::blind_to_nulls) == 0 &&
        !(spelling.says_multi_value && (traits & AggregateFunction::blind_by_other_name) != 0);
    constexpr std::string_view aware_in_1_4[] = {"avg", "count",       "max",
                                                 "min", "minmaxrange", "sum"};
    const PinotVersion since = std::ranges::count(aware_in_1_4, name) > 0 ? pinot_1_4 : pinot_1_5;
    if (skips_nulls && version_ < since) {
      return needs(since, feature + ", with null handling,");
    }
    call.name += spelling.says_multi_value ? "" : "mv";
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
  Layout columns_;  ///< Those met so far.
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
  std::vector<std::size_t> uses_left(reply_width_);
  for (const Output& output : outputs_) {
    ++uses_left[output.position];
  }
  Batch restored;
  for (const auto& [position, conversion] : outputs_) {
    Column& sent = rows.columns[position];
    const bool is_last_use = --uses_left[position] == 0;
    if (conversion == Conversion::none) {
      restored.add(rows.names[position], is_last_use ? std::move(sent) : Column(sent));
      continue;
    }
    if (sent.type() != Type::object) {
      return invalid(fmt::format("the reply has {} as {} in place of OBJECT", rows.names[position],
                                 to_string(sent.type())));
    }
    const bool is_text =
        conversion == Conversion::least_in_set || conversion == Conversion::greatest_in_set;
    Column states(is_text ? Type::string : Type::int64);
    for (std::size_t row = 0; row < sent.size(); ++row) {
      CUVEE_ASSIGN(const Value state, sent.is_null(row) ? Result<Value>(Value())
                                                        : convert(sent.text(row), conversion));
      states.append(state);
    }
    restored.add(rows.names[position], std::move(states));
  }
  return restored;
}

Result<Value> VersionedQuery::convert(std::string_view state, Conversion conversion) const {
  if (conversion == Conversion::decimal_to_long) {
    CUVEE_ASSIGN(const Decimal sum,
                 Decimal::decode(open_object(state, ObjectKind::decimal).rest()));
    if (Decimal(sum.to_int64()) != sum) {
      return invalid("the sum does not fit a LONG");
    }
    return Value::int64(sum.to_int64());
  }
  if (conversion == Conversion::time_of_value) {
    ByteReader reader = open_object(state, ObjectKind::double_with_time);
    // Over no rows the value is NaN, and the time is the end of the range, as minLong has it.
    const bool is_empty = std::isnan(std::bit_cast<double>(reader.int64()));
    const std::int64_t time = reader.int64();
    if (!reader.done()) {
      return unreadable_state();
    }
    return is_empty && null_handling_ ? Value() : Value::int64(time);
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
