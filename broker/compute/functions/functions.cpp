#include "broker/compute/functions/functions.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "broker/base/text.h"
#include "broker/compute/cast.h"

namespace cuvee {

std::string canonical_function_name(std::string_view name) {
  std::string canonical = to_lower(name);
  std::erase(canonical, '_');
  return canonical;
}

std::vector<FunctionFamily> function_families() {
  return {{"Arithmetic", arithmetic_functions()},
          {"Comparison", comparison_functions()},
          {"Logic", logic_functions()},
          {"Conversion", conversion_functions()},
          {"Choice", conditional_functions()},
          {"Numbers", numeric_functions()},
          {"Strings", string_functions()},
          {"Hashes", hash_functions()},
          {"Patterns", pattern_functions()},
          {"Dates and times", time_functions()},
          {"Counts since 1970", epoch_functions()},
          {"JSON", json_functions()},
          {"Arrays", array_functions()}};
}

QueryResult<const Function*> find_function(std::string_view name, std::size_t operand_count) {
  static const auto library = [] {
    std::map<std::string, const Function*> by_name;
    for (const FunctionFamily& family : function_families()) {
      for (const Function& function : family.functions) {
        by_name.emplace(canonical_function_name(function.name), &function);
        for (const std::string& alias : split(function.aliases, ' ')) {
          by_name.emplace(canonical_function_name(alias), &function);
        }
      }
    }
    return by_name;
  }();
  const auto found = library.find(canonical_function_name(name));
  if (found == library.end()) {
    return validation_error(fmt::format("Unsupported function: {}", name));
  }
  const Function* function = found->second;
  CUVEE_TRY(check_operand_count(found->first, operand_count, function->operands_min,
                                function->operands_max));
  return function;
}

QueryStatus check_operand_count(std::string_view name, std::size_t count, std::size_t least,
                                std::size_t most) {
  if (count < least || count > most) {
    return validation_error(
        fmt::format("Function {} does not take {} argument{}", name, count, count == 1 ? "" : "s"));
  }
  return {};
}

QueryResult<Value> literal_operand(const Call& call, std::size_t position, Type type) {
  const Evaluator& operand = call.operands[position];
  const Evaluator converted =
      is_array(operand.type()) ? operand : cast_to(operand, type, call.semantics.zone);
  const Value* value = converted.constant_value();
  if (value == nullptr || value->type() != type || value->is_null()) {
    return validation_error(fmt::format("Argument {} of function {} must be a literal of type {}",
                                        position + 1, call.name, to_string(type)));
  }
  return *value;
}

QueryResult<std::string> literal_text(const Call& call, std::size_t position,
                                      std::string_view absent) {
  if (position >= call.operands.size()) {
    return std::string(absent);
  }
  CUVEE_ASSIGN(const Value value, literal_operand(call, position, Type::string));
  return value.as_text();
}

QueryError unsupported_type(const Call& call, Type type) {
  return validation_error(fmt::format("Function {} does not take {}", call.name, to_string(type)));
}

QueryStatus refuse_on_server(const Call& call, std::string_view instead) {
  if (call.semantics.is_server()) {
    return execution_error(
        fmt::format("Pinot's servers cannot compute function {}; use {}", call.name, instead));
  }
  return {};
}

QueryResult<Evaluator> bind_function(std::string_view name, std::vector<Evaluator> operands,
                                     Semantics semantics) {
  CUVEE_ASSIGN(const Function* function, find_function(name, operands.size()));
  const auto has_array = [](const Evaluator& operand) { return is_array(operand.type()); };
  if (!function->takes_arrays && std::ranges::any_of(operands, has_array)) {
    return validation_error(
        fmt::format("All the arguments of function {} must be single-valued", function->name));
  }
  return function->bind({function->name, std::move(operands), semantics, function});
}

QueryError validation_error(std::string message) {
  return {ErrorCode::query_validation, std::move(message)};
}

QueryError execution_error(std::string message) {
  return {ErrorCode::query_execution, std::move(message)};
}

void copy_nulls(const Column& source, Column& target) {
  if (!source.has_nulls()) {
    return;
  }
  for (std::size_t row = 0; row < source.size(); ++row) {
    if (source.is_null(row)) {
      target.set_null(row);
    }
  }
}

Column null_unless(bool settled, Operands operands, Column truths) {
  for (const Column* operand : operands) {
    for (std::size_t row = 0; operand->has_nulls() && row < truths.size(); ++row) {
      if (operand->is_null(row) && (truths.integer(row) != 0) != settled) {
        truths.set_null(row);
      }
    }
  }
  return truths;
}

}  // namespace cuvee
