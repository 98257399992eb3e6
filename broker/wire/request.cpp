#include "broker/wire/request.h"

#include "broker/base/text.h"

namespace cuvee {

std::string to_string(const Expression& expression) {
  if (expression.is_identifier()) {
    return expression.name;
  }
  if (expression.is_literal()) {
    return "'" + to_string(expression.value) + "'";
  }
  std::string text = to_lower(expression.spelling()) + "(";
  for (const Expression& operand : expression.operands) {
    text += (&operand == expression.operands.data() ? "" : ",") + to_string(operand);
  }
  return text + ")";
}

}  // namespace cuvee
