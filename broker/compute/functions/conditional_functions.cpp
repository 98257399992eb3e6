#include <fmt/core.h>

#include <algorithm>

#include "broker/compute/cast.h"
#include "broker/compute/functions/row_function.h"

namespace cuvee {
namespace {

/// Casts alternatives to one type: the widest, for numbers. A string literal takes the others'
/// type.
QueryResult<Type> unify_alternatives(const Call& call, std::span<Evaluator> alternatives) {
  Type common = Type::unknown;
  for (const Evaluator& alternative : alternatives) {
    const Type type = alternative.type();
    if (type == Type::unknown || type == common ||
        (type == Type::string && alternative.constant_value() != nullptr)) {
      continue;
    }
    if (common == Type::unknown) {
      common = type;
    } else if (is_numeric(common) && is_numeric(type)) {
      common = std::max(common, type);
    } else if (is_character_type(common) && is_character_type(type)) {
      common = Type::string;
    } else if (std::min(common, type) == Type::int64 && std::max(common, type) == Type::timestamp) {
      // A TIMESTAMP literal reaches a server as a LONG.
      common = Type::timestamp;
    } else {
      return validation_error(fmt::format("Function {} cannot mix {} with {}", call.name,
                                          to_string(common), to_string(type)));
    }
  }
  common = common == Type::unknown ? Type::string : common;
  for (Evaluator& alternative : alternatives) {
    const Evaluator cast = cast_to(alternative, common, call.semantics.zone);
    if (alternative.constant_value() != nullptr && cast.constant_value() == nullptr) {
      return validation_error(fmt::format("Function {} cannot read '{}' as {}", call.name,
                                          to_string(*alternative.constant_value()),
                                          to_string(common)));
    }
    alternative = cast;
  }
  return common;
}

Evaluator null_or_placeholder(Type type, Semantics semantics) {
  return Evaluator::constant(semantics.null_handling ? Value::null(type) : placeholder_of(type));
}

QueryResult<Evaluator> bind_case(Call call) {
  if (call.operands.size() % 2 == 0) {
    call.operands.push_back(Evaluator::constant({}));
  }
  std::vector<Evaluator> values;
  for (std::size_t at = 1; at < call.operands.size(); at += 2) {
    values.push_back(call.operands[at]);
  }
  values.push_back(call.operands.back());
  CUVEE_ASSIGN(const Type type, unify_alternatives(call, values));
  std::vector<Evaluator> branches;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (index + 1 < values.size()) {
      const Evaluator& condition = call.operands[2 * index];
      if (storage_of(condition.type()) != Storage::integer) {
        return validation_error(
            fmt::format("WHEN needs a BOOLEAN, not type: {}", to_string(condition.type())));
      }
      branches.push_back(condition);
    }
    const Value* literal = values[index].constant_value();
    const bool is_null = literal != nullptr && literal->is_null();
    branches.push_back(is_null ? null_or_placeholder(type, call.semantics) : values[index]);
  }
  return Evaluator::choose(type, std::move(branches));
}

/// Pinot's servers keep numbers, and give all else as the text of what they store.
QueryStatus coalesce_as_text_unless_numeric(Call& call) {
  std::vector<Type> types;
  for (const Evaluator& operand : call.operands) {
    if (operand.type() != Type::unknown) {
      types.push_back(operand.type());
    }
  }
  if (std::ranges::all_of(types, is_numeric)) {
    return {};
  }
  if (types.size() == 1 && types[0] != Type::string) {
    return unsupported_type(call, types[0]);
  }
  return convert_operands(call, std::string(call.operands.size(), 's'));
}

/// Like IS NULL, COALESCE sees a column's nulls even without null handling.
QueryResult<Evaluator> bind_coalesce(Call call) {
  for (Evaluator& operand : call.operands) {
    operand = operand.showing_nulls();
  }
  if (call.semantics.is_server()) {
    CUVEE_TRY(coalesce_as_text_unless_numeric(call));
  }
  CUVEE_ASSIGN(const Type type, unify_alternatives(call, call.operands));
  call.operands.push_back(null_or_placeholder(type, call.semantics));
  const auto kernel = [type](Operands in) {
    Column results(type);
    for (std::size_t row = 0; row < in[0]->size(); ++row) {
      const auto has_value = [row](const Column* operand) { return !operand->is_null(row); };
      results.append_row(**std::find_if(in.begin(), in.end() - 1, has_value), row);
    }
    return results;
  };
  return Evaluator::apply(type, std::move(call.operands), kernel, Evaluator::Nulls::by_kernel);
}

/// Makes an evaluator that gives `finish` the two operands of `call` and whether they are equal.
/// Each operand is computed once.
QueryResult<Evaluator> over_equality(const Call& call, Type type,
                                     Column (*finish)(Operands, const Column& equal)) {
  Layout sides;
  for (const char* name : {"left", "right"}) {
    sides.add(Expression::identifier(name), call.operands[sides.types.size()].type());
  }
  CUVEE_ASSIGN(const Evaluator equals,
               Evaluator::compile(Expression::call(Op::equals, sides.columns.items()), sides,
                                  {.null_handling = true, .zone = call.semantics.zone}));
  const auto kernel = [equals, finish](Operands in) -> QueryResult<Column> {
    CUVEE_ASSIGN(const Column equal, equals.evaluate({{"left", "right"}, {*in[0], *in[1]}}));
    return finish(in, equal);
  };
  return Evaluator::apply(type, call.operands, kernel, Evaluator::Nulls::by_kernel);
}

QueryResult<Evaluator> bind_null_if(Call call) {
  CUVEE_TRY(refuse_on_server(call, "CASE"));
  return over_equality(call, call.operands[0].type(), [](Operands in, const Column& equal) {
    Column results = *in[0];
    for (std::size_t row = 0; row < results.size(); ++row) {
      if (equal.integer(row) != 0 && !equal.is_null(row)) {
        results.set_null(row);
      }
    }
    return results;
  });
}

QueryResult<Evaluator> bind_not_distinct(Call call) {
  for (Evaluator& operand : call.operands) {
    operand = operand.showing_nulls();
  }
  return over_equality(call, Type::boolean, [](Operands in, const Column& equal) {
    return test_rows(equal.size(), [&](std::size_t row) {
      return equal.is_null(row) ? in[0]->is_null(row) && in[1]->is_null(row)
                                : equal.integer(row) != 0;
    });
  });
}

QueryResult<Evaluator> bind_distinct_from(Call call) {
  CUVEE_ASSIGN(Evaluator same, bind_not_distinct(call));
  return bind_function("not", {std::move(same)}, call.semantics);
}

/// Binds LEAST if `sign` is -1, and GREATEST if it is 1.
QueryResult<Evaluator> bind_extreme(Call call, int sign) {
  const bool in_broker = !call.semantics.is_server();
  const bool all_floats = std::ranges::count(call.operands, Type::float32, &Evaluator::type) ==
                          std::ssize(call.operands);
  for (Evaluator& operand : call.operands) {
    if (const Type type = operand.type();
        type == Type::boolean || type == Type::bytes || type == Type::json) {
      return unsupported_type(call, type);
    }
    if (operand.type() == Type::float32 || (in_broker && is_numeric(operand.type()))) {
      operand = all_floats && !in_broker ? operand : cast_to(operand, Type::float64);
    }
  }
  CUVEE_ASSIGN(const Type type, unify_alternatives(call, call.operands));
  return map_rows(std::move(call), type, [sign](const Row& in) -> Cell {
    Value best = in.value(0);
    for (std::size_t at = 1; at < in.size(); ++at) {
      if (Value other = in.value(at); compare(other, best) == sign) {
        best = std::move(other);
      }
    }
    return best;
  });
}

}  // namespace

std::span<const Function> conditional_functions() {
  static constexpr Function functions[] = {
      {"case", 2, any_number, bind_case, false,
       "(WHEN .. THEN .. [ELSE ..] END) Without ELSE and null handling, the rest are 0 or empty.",
       "caseWhen"},
      {"coalesce", 1, any_number, bind_coalesce, false,
       "(x, ..) Sees a column's nulls even without null handling. A single-stage query gets a "
       "STRING unless all are numbers."},
      {"nullIf", 2, 2, bind_null_if, false, "(x, y) On a column, only in the multi-stage dialect."},
      {"isDistinctFrom", 2, 2, bind_distinct_from, false, "(x, y) `x IS DISTINCT FROM y`"},
      {"isNotDistinctFrom", 2, 2, bind_not_distinct, false, "(x, y) `x IS NOT DISTINCT FROM y`"},
      {"least", 1, any_number, [](Call call) { return bind_extreme(std::move(call), -1); }, false,
       "(x, ..) Null if any is null."},
      {"greatest", 1, any_number, [](Call call) { return bind_extreme(std::move(call), 1); }, false,
       "(x, ..) Null if any is null."},
  };
  return functions;
}

}  // namespace cuvee
