#include "broker/compute/functions/row_function.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/compute/cast.h"
#include "broker/runtime/allowance.h"

namespace cuvee {
namespace {

constexpr std::size_t function_column_bytes_max = std::size_t{1} << 28;

Type type_of_letter(char letter, const Call& call) {
  constexpr std::string_view letters = "bildtsyS";
  constexpr Type types[] = {Type::boolean,   Type::int32,  Type::int64, Type::float64,
                            Type::timestamp, Type::string, Type::bytes, Type::string_array};
  if (letter != 'a' && letter != 'e') {
    return types[letters.find(letter)];
  }
  const Type first = call.operands[0].type();
  return letter == 'e' ? element_type(first) : (is_array(first) ? first : Type::string_array);
}

}  // namespace

Evaluator map_rows(Call call, Type type, std::function<Cell(const Row&)> compute) {
  auto kernel = [name = call.name, type,
                 compute = std::move(compute)](Operands in) -> QueryResult<Column> {
    for (const Column* operand : in) {
      spend_effort(operand->byte_size());
    }
    Column results(type);
    for (std::size_t row = 0; row < in[0]->size(); ++row) {
      if (std::ranges::any_of(in, [row](const Column* operand) { return operand->is_null(row); })) {
        results.append_null();
        continue;
      }
      const Cell cell = compute(Row(in, row));
      if (!cell) {
        return execution_error(fmt::format("Function {} failed: {}", name, cell.error().message));
      }
      const std::size_t bytes_before = results.byte_size();
      results.append(*cell);
      spend_effort(results.byte_size() - bytes_before);
      if (results.byte_size() > function_column_bytes_max) {
        return QueryError{ErrorCode::resource_limit_exceeded,
                          fmt::format("The results of function {} pass the limit of {} bytes", name,
                                      function_column_bytes_max)};
      }
    }
    return results;
  };
  return Evaluator::apply(type, std::move(call.operands), std::move(kernel),
                          Evaluator::Nulls::by_kernel);
}

QueryStatus convert_operands(Call& call, std::string_view parameters) {
  std::vector<Evaluator> converted;
  for (const char letter : parameters) {
    if (letter == '|' || converted.size() == call.operands.size()) {
      continue;
    }
    Evaluator operand = call.operands[converted.size()];
    const Type from = operand.type();
    const Type to = type_of_letter(letter, call);
    if (from != Type::unknown && is_array(from) != is_array(to)) {
      return unsupported_type(call, from);
    }
    // A server hands its functions the numbers that it stores for a BOOLEAN or a TIMESTAMP.
    if ((from == Type::boolean || from == Type::timestamp) && to == Type::string &&
        call.semantics.is_server()) {
      operand = cast_to(std::move(operand), Type::int64);
    }
    converted.push_back(cast_to(std::move(operand), to, call.semantics.zone));
  }
  call.operands = std::move(converted);
  return {};
}

QueryResult<Evaluator> bind_by_row(Call call) {
  const Function& function = *call.function;
  CUVEE_TRY(convert_operands(call, function.signature.substr(0, function.signature.find('>'))));
  const Type type = type_of_letter(function.signature.back(), call);
  return map_rows(std::move(call), type, function.compute);
}

Value placeholder_of(Type type) {
  if (is_array(type)) {
    return Value::array(type, {});
  }
  if (storage_of(type) == Storage::text) {
    return Value::text(type, type == Type::decimal ? "0" : "");
  }
  return storage_of(type) == Storage::real ? Value::real(type, 0) : Value::integer(type, 0);
}

Status check_text_size(std::size_t bytes) {
  if (bytes > function_text_bytes_max) {
    return invalid(fmt::format("its result passes the limit of {} bytes", function_text_bytes_max));
  }
  return {};
}

Status charge_search(std::size_t places, std::size_t steps) {
  constexpr std::size_t search_steps_max = std::size_t{1} << 34;
  if (places * steps > search_steps_max) {
    return invalid(
        fmt::format("the text and what is sought in it are so long that the search could pass the "
                    "limit of {} steps",
                    search_steps_max));
  }
  spend_effort(places * steps / bulk_bytes_per_effort);
  return {};
}

}  // namespace cuvee
