#include <fmt/core.h>
#include <re2/re2.h>

#include "broker/base/text.h"
#include "broker/base/utf8.h"
#include "broker/compute/functions/regex.h"
#include "broker/compute/functions/row_function.h"
#include "broker/runtime/allowance.h"

namespace cuvee {
namespace {

/// The escape makes a wildcard after it plain text. Only an escape that the query named also
/// escapes itself.
std::string like_to_regex(std::string_view pattern, char escape, bool escapes_itself) {
  const auto is_wildcard = [](char character) { return character == '%' || character == '_'; };
  // A search that is not anchored skips ahead to its first letters, and ends at its last.
  const std::size_t first =
      escape == '%' ? 0 : std::min(pattern.find_first_not_of('%'), pattern.size());
  std::string regex = first == 0 ? "(?s)^" : "(?s)";
  std::string plain;
  for (std::size_t index = first; index < pattern.size(); ++index) {
    if (pattern[index] == escape && index + 1 < pattern.size() &&
        (is_wildcard(pattern[index + 1]) || (escapes_itself && pattern[index + 1] == escape))) {
      ++index;
    } else if (is_wildcard(pattern[index])) {
      regex += RE2::QuoteMeta(plain) + (pattern[index] == '%' ? ".*" : ".");
      plain.clear();
      continue;
    }
    plain += pattern[index];
  }
  if (plain.empty() && regex.ends_with(".*")) {
    return regex.substr(0, regex.size() - 2);
  }
  return regex + RE2::QuoteMeta(plain) + "$";
}

/// Compiles the second operand as a pattern. The operand at `flag_at` may be the flag 'i' or 'c'.
QueryResult<Regex> regex_operand(const Call& call, std::size_t flag_at) {
  CUVEE_ASSIGN(const std::string pattern, literal_text(call, 1));
  CUVEE_ASSIGN(const std::string flag, literal_text(call, flag_at, "c"));
  if (!flag.empty() && to_lower(flag) != "c" && to_lower(flag) != "i") {
    return validation_error(
        fmt::format("The match parameter of {} is 'i' or 'c', not '{}'", call.name, flag));
  }
  return Regex::compile(pattern, to_lower(flag) != "i");
}

QueryResult<Evaluator> match_regex(const Evaluator& subject, Regex regex) {
  const Type type = element_type(subject.type());
  if (type != Type::string && type != Type::json && type != Type::unknown) {
    return validation_error(fmt::format("Unsupported data type: {}", to_string(type)));
  }
  return Evaluator::apply(Type::boolean, {subject},
                          [regex = std::move(regex)](Operands in) -> QueryResult<Column> {
                            Result<bool> found = false;
                            Column matches = test_any_slot(*in[0], [&](std::size_t slot) {
                              return found && (found = regex.is_in(in[0]->text(slot))) && *found;
                            });
                            if (!found) {
                              return execution_error("A pattern failed: " + found.error().message);
                            }
                            return matches;
                          });
}

QueryResult<Evaluator> bind_like(Call call) {
  CUVEE_ASSIGN(const std::string pattern, literal_text(call, 1));
  CUVEE_ASSIGN(const std::string escape, literal_text(call, 2, "\\"));
  if (call.operands.size() > 2 && call.semantics.is_server()) {
    return validation_error(
        "Pinot's servers do not take LIKE with ESCAPE; write a backslash before a plain % or _");
  }
  if (escape.size() != 1) {
    return validation_error("The ESCAPE of LIKE must be one ASCII character");
  }
  CUVEE_ASSIGN(Regex regex,
               Regex::compile(like_to_regex(pattern, escape[0], call.operands.size() > 2), false));
  return match_regex(call.operands[0], std::move(regex));
}

QueryResult<Evaluator> bind_regexp_like(Call call) {
  CUVEE_ASSIGN(Regex regex, regex_operand(call, 2));
  return match_regex(call.operands[0], std::move(regex));
}

QueryResult<Evaluator> bind_regexp_extract(Call call) {
  CUVEE_ASSIGN(const Regex regex, regex_operand(call, any_number));
  CUVEE_TRY(convert_operands(call, "ssis"));
  return map_rows(std::move(call), Type::string, [regex](const Row& in) -> Cell {
    CUVEE_ASSIGN(const Regex::Groups groups, regex.find(in.text(0), 0));
    const std::int64_t group = in.integer_or(2, 0);
    if (group < 0) {
      return invalid("a group's number cannot be negative");
    }
    return Value::string(group < std::ssize(groups) ? std::string(groups[group])
                                                    : std::string(in.text_or(3, "")));
  });
}

/// In `replacement`, $1 is a group, and a backslash makes the next character plain.
Status append_replacement(std::string& text, std::string_view replacement,
                          const Regex::Groups& groups) {
  spend_effort(replacement.size());
  for (std::size_t at = 0; at < replacement.size(); ++at) {
    const auto digit_at = [&](std::size_t place) {
      return place < replacement.size() && replacement[place] >= '0' && replacement[place] <= '9'
                 ? static_cast<std::size_t>(replacement[place] - '0')
                 : groups.size() + 10;
    };
    if (replacement[at] != '$') {
      at += replacement[at] == '\\' && at + 1 < replacement.size() ? 1 : 0;
      text += replacement[at];
      continue;
    }
    std::size_t group = digit_at(++at);
    if (group >= groups.size()) {
      return invalid("a $ in the replacement is not followed by the number of a group");
    }
    while (10 * group + digit_at(at + 1) < groups.size()) {
      group = 10 * group + digit_at(++at);
    }
    text += groups[group];
    CUVEE_TRY(check_text_size(text.size()));
  }
  return check_text_size(text.size());
}

Cell replace_matches(const Regex& regex, const Row& in) {
  const std::string whole(in.text(0));
  const std::int64_t start = in.integer_or(3, 0);
  std::string result(utf8_prefix(whole, static_cast<std::size_t>(start)));
  if (start < 0 || (result.size() == whole.size() && start > 0 &&
                    utf8_prefix(whole, static_cast<std::size_t>(start) - 1) == whole)) {
    return invalid(fmt::format("position {} is outside the text", start));
  }
  const std::string_view text = std::string_view(whole).substr(result.size());
  const std::int64_t wanted = in.integer_or(4, -1);
  std::size_t copied = 0;
  for (std::size_t from = 0, count = 0; from <= text.size(); ++count) {
    CUVEE_ASSIGN(const Regex::Groups groups, regex.find(text, from));
    if (groups.empty()) {
      break;
    }
    const auto begin = static_cast<std::size_t>(groups[0].begin() - text.begin());
    from = begin + groups[0].size();
    if (wanted < 0 || count == static_cast<std::size_t>(wanted)) {
      result += text.substr(copied, begin - copied);
      copied = from;
      // Pinot does not expand groups when it replaces one match alone.
      result += wanted < 0 ? "" : in.text(2);
      CUVEE_TRY(append_replacement(result, wanted < 0 ? in.text(2) : "", groups));
    }
    if (from == begin) {
      from += from < text.size()
                  ? std::max<std::size_t>(first_code_point(text.substr(from)).size, 1)
                  : 1;
    }
  }
  return Value::string(result.append(text.substr(copied)));
}

QueryResult<Evaluator> bind_regexp_replace(Call call) {
  CUVEE_ASSIGN(const Regex regex, regex_operand(call, 5));
  CUVEE_TRY(convert_operands(call, "sssii"));
  return map_rows(std::move(call), Type::string,
                  [regex](const Row& in) { return replace_matches(regex, in); });
}

}  // namespace

std::span<const Function> pattern_functions() {
  static constexpr Function functions[] = {
      {"like", 2, 3, bind_like, true, "(text, 'pattern') `text LIKE 'pattern'`. It ignores case."},
      {"regexp_like", 2, 3, bind_regexp_like, true, "(text, 'regex'[, 'i'])"},
      {"regexpExtract", 2, 4, bind_regexp_extract, false, "(text, 'regex'[, group[, default]])"},
      {"regexpReplace", 3, 6, bind_regexp_replace, false,
       "(text, 'regex', replacement[, start[, match[, 'i']]]) Both numbers count from 0."},
  };
  return functions;
}

}  // namespace cuvee
