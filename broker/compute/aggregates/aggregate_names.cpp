#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "broker/base/containers.h"
#include "broker/base/text.h"
#include "broker/compute/aggregates/aggregate_library.h"

namespace cuvee {
namespace {

std::string join_printed(std::span<const Expression> parts, std::string_view separator,
                         std::string (*print)(const Expression&)) {
  return fmt::to_string(fmt::join(transformed(parts, print), separator));
}

/// Pinot prints a LIKE as the regular expression that it stands for.
std::string print_like_pattern(std::string_view pattern) {
  const std::size_t begin = std::min(pattern.find_first_not_of('%'), pattern.size());
  const std::size_t end = std::max(pattern.find_last_not_of('%') + 1, begin);
  std::string regex = begin == 0 ? "^" : "";
  for (const char character : pattern.substr(begin, end - begin)) {
    const bool is_special =
        std::string_view("^$.{}[]()*+?|<>-&/").find(character) != std::string::npos;
    regex += is_special ? "\\" : "";
    regex += character == '%' ? ".*" : std::string(1, character == '_' ? '.' : character);
  }
  return regex + (end == pattern.size() ? "$" : "");
}

std::string print_predicate(const Expression& filter) {
  static const std::map<Op, std::string_view> forms = {
      {Op::equals, "{} = {}"},       {Op::not_equals, "{} != {}"},
      {Op::greater, "{} > {}"},      {Op::greater_or_equal, "{} >= {}"},
      {Op::less, "{} < {}"},         {Op::less_or_equal, "{} <= {}"},
      {Op::in, "{} IN ({})"},        {Op::not_in, "{} NOT IN ({})"},
      {Op::is_null, "{} IS NULL"},   {Op::is_not_null, "{} IS NOT NULL"},
      {Op::between, "{} BETWEEN {}"}};
  if (filter.operands.empty()) {
    return to_string(filter);
  }
  if (filter.is_call(OpFamily::connective)) {
    return fmt::format(
        "({}{})", filter.op == Op::logical_not ? "NOT " : "",
        join_printed(filter.operands, fmt::format(" {} ", filter.spelling()), print_predicate));
  }
  const std::string left = to_string(filter.operands[0]);
  if (filter.is_call(Op::like)) {
    return fmt::format("regexp_like({},'{}','i')", left,
                       print_like_pattern(to_string(filter.operands.back().value)));
  }
  const auto form = forms.find(filter.op);
  if (form == forms.end()) {
    return to_string(filter);
  }
  return fmt::format(fmt::runtime(form->second), left,
                     join_printed(std::span(filter.operands).subspan(1),
                                  filter.op == Op::between ? " AND " : ",", to_string));
}

}  // namespace

std::string aggregate_column_name(const Expression& call) {
  if (call.is_call(Op::filter)) {
    return fmt::format("{} FILTER(WHERE {})", aggregate_column_name(call.operands[0]),
                       print_predicate(call.operands[1]));
  }
  const AggregateSpelling spelling = read_aggregate_name(call.name);
  const bool is_percentile = spelling.function->name.starts_with("percentile");
  if (call.operands.size() < 2 ||
      (!is_percentile && (spelling.function->traits & AggregateFunction::short_name) == 0)) {
    return to_string(call);
  }
  std::string arguments = to_string(call.operands[0]);
  if (is_percentile && !spelling.percent) {
    const Result<Value> percent = parse_value(Type::float64, to_string(call.operands[1].value));
    arguments += ", " + to_string(percent ? *percent : Value());
    if (call.operands.size() > 2 && to_string(call.operands[2].value) != "100") {
      arguments += ", " + to_string(call.operands[2].value);
    }
  }
  return fmt::format("{}({})", to_lower(call.name), arguments);
}

}  // namespace cuvee
