#include "broker/compute/functions.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "broker/protocol/text.h"

namespace cuvee {

std::string canonical_function_name(std::string_view name) {
  std::string canonical = to_lower(name);
  std::erase(canonical, '_');
  return canonical;
}

QueryResult<const Function*> find_function(std::string_view name, std::size_t operand_count) {
  static const auto library = [] {
    std::map<std::string_view, const Function*> by_name;
    for (const auto family : {arithmetic_functions(), comparison_functions(),
                              conversion_functions(), logic_functions(), string_functions()}) {
      for (const Function& function : family) {
        by_name.emplace(function.name, &function);
      }
    }
    return by_name;
  }();
  const auto found = library.find(canonical_function_name(name));
  if (found == library.end()) {
    return validation_error(fmt::format("Unsupported function: {}", name));
  }
  const Function* function = found->second;
  if (operand_count < function->operands_min || operand_count > function->operands_max) {
    return validation_error(fmt::format("Function {} does not take {} argument{}", function->name,
                                        operand_count, operand_count == 1 ? "" : "s"));
  }
  return function;
}

QueryResult<Evaluator> bind_function(std::string_view name, std::vector<Evaluator> operands,
                                     Semantics semantics) {
  CUVEE_ASSIGN(const Function* function, find_function(name, operands.size()));
  const auto has_array = [](const Evaluator& operand) { return is_array(operand.type()); };
  if (!function->takes_arrays && std::ranges::any_of(operands, has_array)) {
    return validation_error(
        fmt::format("All the arguments of function {} must be single-valued", function->name));
  }
  return function->bind({function->name, std::move(operands), semantics});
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
