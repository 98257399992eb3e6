#include "broker/bind/time_text.h"

#include <algorithm>

#include <fmt/format.h>

#include "broker/base/probe.h"
#include "broker/base/text.h"
#include "broker/compute/functions/functions.h"

namespace cuvee {
namespace {

/// A quick test, which spares most expressions the typing of their parts.
bool may_involve_timestamps(const Expression& expression, const Layout& layout) {
  if (expression.is_literal()) {
    const Value& value = expression.value;
    return element_type(value.type()) == Type::timestamp ||
           (value.type() == Type::string && !value.is_null() &&
            equals_ignoring_case(std::string_view(value.as_text()).substr(0, 9), "TIMESTAMP"));
  }
  if (expression.is_identifier()) {
    const std::optional<std::size_t> column = layout.find(expression);
    return column && element_type(layout.types[*column]) == Type::timestamp;
  }
  return expression.name.ends_with("timestamp") ||
         std::ranges::any_of(expression.operands, [&](const Expression& operand) {
           return may_involve_timestamps(operand, layout);
         });
}

class TimeTextRewriter {
 public:
  TimeTextRewriter(const Layout& layout, Semantics semantics)
      : layout_(layout), semantics_(semantics) {}

  QueryStatus rewrite(Expression& call) const {
    if (!call.is_function() || is_reading_with_offset(call)) {
      return {};
    }
    for (Expression& operand : call.operands) {
      CUVEE_TRY(rewrite(operand));
    }
    if (call.op == Op::cast) {
      return rewrite_cast(call);
    }
    if (is_comparison(call.op) || call.is_call(OpFamily::distinctness)) {
      if (has_computed_time(call.operands)) {
        read_texts(call.operands);
      }
    } else if (call.is_call(Op::case_when, "least", "greatest", "jsonextractscalar")) {
      rewrite_alternatives(call);
    } else {
      rewrite_arguments(call);
    }
    return {};
  }

 private:
  /// The type of an expression, or UNKNOWN if it does not compile as a scalar.
  [[nodiscard]] Type type_of(const Expression& expression) const {
    if (expression.is_literal()) {
      return expression.value.type();
    }
    const QueryResult<Evaluator> typed = Evaluator::compile(expression, layout_, semantics_);
    return typed ? typed->type() : Type::unknown;
  }

  QueryStatus rewrite_cast(Expression& cast) const {
    const Type from = type_of(cast.operands[0]);
    const Type to = type_of(cast);
    const bool reads = is_character_type(element_type(from)) && element_type(to) == Type::timestamp;
    const bool writes =
        element_type(from) == Type::timestamp && is_character_type(element_type(to));
    if ((reads || writes) && is_array(from)) {
      return validation_error(fmt::format(
          "Cannot cast type: {} to type: {}, as each server would use its own time zone",
          to_string(from), to_string(to)));
    }
    if (reads && !cast.operands[0].is_literal()) {
      cast = as_instant(Expression(std::move(cast.operands[0])));
    } else if (writes) {
      cast.operands[0] = as_text(std::move(cast.operands[0]));
    }
    return {};
  }

  /// Beside a TIMESTAMP that is no literal, a server takes no LONG. It does take digits as text.
  void rewrite_alternatives(Expression& call) const {
    const bool is_extraction = call.name == "jsonextractscalar";
    if (element_type(type_of(call)) != Type::timestamp) {
      return;
    }
    const std::span values = std::span(call.operands).subspan(is_extraction ? 3 : 0);
    read_texts(values);
    if (!is_extraction && semantics_.is_server() && has_computed_time(values)) {
      for (Expression& value : values) {
        if (value.is_literal() && value.value.type() == Type::timestamp && !value.value.is_null()) {
          value = Expression::text(std::to_string(value.value.as_integer()));
        }
      }
    }
  }

  [[nodiscard]] bool has_computed_time(std::span<const Expression> operands) const {
    return std::ranges::any_of(operands, [&](const Expression& operand) {
      return !operand.is_literal() && element_type(type_of(operand)) == Type::timestamp;
    });
  }

  /// Makes explicit what a function would convert its operands to.
  void rewrite_arguments(Expression& call) const {
    const QueryResult<const Function*> function =
        find_function(call.spelling(), call.operands.size());
    std::string parameters(function ? (*function)->signature : "");
    std::erase(parameters, '|');
    if (call.is_call(OpFamily::pattern, "regexpextract", "regexpreplace", "fromdatetime")) {
      parameters = "s";
    }
    for (std::size_t at = 0; at < std::min(parameters.size(), call.operands.size()); ++at) {
      Expression& operand = call.operands[at];
      if (parameters[at] == 't') {
        read_texts({&operand, 1});
      }
      // A server gives a function the milliseconds of any TIMESTAMP but a cast.
      if (parameters[at] == 's' && (!semantics_.is_server() || operand.is_call(Op::cast)) &&
          type_of(operand) == Type::timestamp) {
        operand = as_text(std::move(operand));
      }
    }
  }

  void read_texts(std::span<Expression> operands) const {
    for (Expression& operand : operands) {
      if (is_character_type(type_of(operand))) {
        operand = as_instant(std::move(operand));
      }
    }
  }

  [[nodiscard]] Expression in_zone(Expression time, std::string_view pattern) const {
    return Expression::call("todatetime", {std::move(time), Expression::text(pattern),
                                           Expression::text(zone_id(semantics_.zone.rules()))});
  }

  /// Writes a TIMESTAMP as text in the query's zone, with a fraction of one to three digits.
  [[nodiscard]] Expression as_text(Expression time) const {
    if (time.is_literal() && !time.value.is_null()) {
      return Expression::text(semantics_.zone.format(time.value.as_integer()));
    }
    CUVEE_PROBE("time.written_in_a_named_zone");
    return Expression::call("regexpreplace", {in_zone(std::move(time), "yyyy-MM-dd HH:mm:ss.SSS"),
                                              Expression::text("00?$"), Expression::text("")});
  }

  /// Text that has an offset is the same instant everywhere, so the zone's offset is appended to
  /// text that has none.
  [[nodiscard]] Expression as_instant(Expression text) const {
    if (text.is_literal()) {
      const Result<Value> instant =
          text.value.is_null() ? Value::null(Type::timestamp)
                               : semantics_.zone.parse_value(Type::timestamp, text.value.as_text());
      return instant ? Expression::literal(*instant)
                     : text;  // Text that is not a time fails in every zone.
    }
    CUVEE_PROBE("time.read_in_a_named_zone");
    // Java reads 2024-1-2 3:4:5 only without an offset, so each field gets its two digits.
    text = Expression::call("regexpreplace", {std::move(text), Expression::text(R"(([- :])(\d)\b)"),
                                              Expression::text(R"($1\0$2)")});
    const auto read_with = [&](Expression replacement) {
      Expression with_offset = Expression::call(
          "regexpreplace", {text, Expression::text(local_timestamp_regex), std::move(replacement)});
      return Expression::cast(std::move(with_offset), Type::timestamp);
    };
    const absl::TimeZone zone = semantics_.zone.rules();
    if (is_fixed_offset(zone)) {
      return read_with(Expression::text(absl::FormatTime("$1%Ez", absl::UnixEpoch(), zone)));
    }
    // The first guess is later than the true time, and so gives the offset after any change that is
    // near. When the text is read with that offset, it lies before the change exactly if the old
    // offset applies.
    Expression instant = read_with(Expression::text("$1-13:00"));
    for (int round = 0; round < 2; ++round) {
      instant = read_with(in_zone(std::move(instant), "'$1'ZZ"));
    }
    return instant;
  }

  /// Whether as_instant made this call.
  static bool is_reading_with_offset(const Expression& call) {
    return call.op == Op::cast && call.operands[0].is_call("regexpreplace") &&
           call.operands[0].operands[1] == Expression::text(local_timestamp_regex);
  }

  const Layout& layout_;
  Semantics semantics_;
};

}  // namespace

QueryStatus make_zone_independent(Expression& expression, const Layout& layout,
                                  Semantics semantics) {
  if (!expression.is_function() || !may_involve_timestamps(expression, layout)) {
    return {};
  }
  return TimeTextRewriter(layout, semantics).rewrite(expression);
}

}  // namespace cuvee
