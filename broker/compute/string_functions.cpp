#include <memory>

#include <fmt/format.h>
#include <re2/re2.h>

#include "broker/compute/cast.h"
#include "broker/compute/functions.h"
#include "broker/protocol/text.h"

namespace cuvee {
namespace {

/// A backslash makes the wildcard after it plain text.
std::string like_to_regex(std::string_view pattern) {
  const auto is_wildcard = [](char character) { return character == '%' || character == '_'; };
  std::string regex = "(?s)^";
  std::string plain;
  for (std::size_t index = 0; index < pattern.size(); ++index) {
    if (is_wildcard(pattern[index])) {
      regex += RE2::QuoteMeta(plain) + (pattern[index] == '%' ? ".*" : ".");
      plain.clear();
      continue;
    }
    if (pattern[index] == '\\' && index + 1 < pattern.size() && is_wildcard(pattern[index + 1])) {
      ++index;
    }
    plain += pattern[index];
  }
  return regex + RE2::QuoteMeta(plain) + "$";
}

QueryResult<std::string> literal_text(const Call& call, std::size_t position) {
  const Value* value = call.operands[position].constant_value();
  if (value == nullptr || value->is_null()) {
    return validation_error(
        fmt::format("Argument {} of function {} must be a literal", position + 1, call.name));
  }
  return to_string(*value);
}

QueryResult<Evaluator> match_regex(const Evaluator& subject, const std::string& pattern,
                                   bool case_sensitive) {
  const Type type = element_type(subject.type());
  if (type != Type::string && type != Type::json && type != Type::unknown) {
    return validation_error(fmt::format("Unsupported data type: {}", to_string(type)));
  }
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(case_sensitive);
  const auto regex = std::make_shared<const RE2>(pattern, options);
  if (!regex->ok()) {
    return validation_error(fmt::format("Unsupported pattern: {}", regex->error()));
  }
  return Evaluator::apply(Type::boolean, {subject}, [regex](Operands in) {
    return test_any_slot(*in[0], [&](std::size_t slot) {
      const std::string_view text = in[0]->text(slot);
      return RE2::PartialMatch({text.data(), text.size()}, *regex);
    });
  });
}

QueryResult<Evaluator> bind_like(Call call) {
  CUVEE_ASSIGN(const std::string pattern, literal_text(call, 1));
  return match_regex(call.operands[0], like_to_regex(pattern), false);
}

QueryResult<Evaluator> bind_regexp_like(Call call) {
  CUVEE_ASSIGN(const std::string pattern, literal_text(call, 1));
  std::string flag = "c";
  if (call.operands.size() > 2) {
    CUVEE_ASSIGN(flag, literal_text(call, 2));
    flag = to_lower(flag);
  }
  if (flag != "c" && flag != "i") {
    return validation_error(
        fmt::format("The match parameter of regexp_like is 'i' or 'c', not '{}'", flag));
  }
  return match_regex(call.operands[0], pattern, flag == "c");
}

/// Java's compareTo gives a distance. Only its sign is kept.
QueryResult<Column> compare_string_columns(Operands in) {
  std::vector<std::int64_t> orders(in[0]->size());
  for (std::size_t row = 0; row < orders.size(); ++row) {
    orders[row] = compare_strings(in[0]->text(row), in[1]->text(row));
  }
  return Column::of_integers(Type::int32, std::move(orders));
}

QueryResult<Evaluator> bind_strcmp(Call call) {
  return Evaluator::apply(
      Type::int32,
      {cast_to(call.operands[0], Type::string), cast_to(call.operands[1], Type::string)},
      compare_string_columns);
}

}  // namespace

std::span<const Function> string_functions() {
  static constexpr Function functions[] = {
      {"like", 2, 2, bind_like, true},
      {"regexplike", 2, 3, bind_regexp_like, true},
      {"strcmp", 2, 2, bind_strcmp},
  };
  return functions;
}

}  // namespace cuvee
