#include "sim/explore/queries/signatures.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>
#include <set>

#include "broker/base/text.h"
#include "broker/compute/aggregates/aggregate_library.h"

namespace cuvee::sim {
namespace {

std::vector<Value> texts(std::initializer_list<const char*> words) {
  std::vector<Value> values(words.size());
  std::ranges::transform(words, values.begin(), Value::string);
  return values;
}

std::vector<Value> integers(std::initializer_list<int> numbers) {
  std::vector<Value> values(numbers.size());
  std::ranges::transform(numbers, values.begin(), Value::int32);
  return values;
}

/// The literals for each parameter that has a language of its own, or a narrow range. A list may
/// serve several functions, since a call that one of them refuses is drawn again.
std::vector<Value> literals_for(const std::string& name) {
  static const std::map<std::string, std::vector<Value>> by_name = [] {
    std::map<std::string, std::vector<Value>> all;
    const auto add = [&](std::initializer_list<const char*> names, const std::vector<Value>& list) {
      for (const char* parameter : names) {
        all[parameter].insert(all[parameter].end(), list.begin(), list.end());
      }
    };
    add({"zone", "'zone'"}, texts({"UTC", "Asia/Kolkata", "America/New_York", "+02:00"}));
    add({"unit", "'unit'"}, texts({"MINUTE", "HOUR", "DAY", "WEEK", "MONTH", "QUARTER", "YEAR"}));
    add({"field"}, texts({"YEAR", "QUARTER", "MONTH", "DAY", "DOY", "HOUR", "MINUTE", "SECOND"}));
    add({"'input unit'", "'output unit'"}, texts({"MILLISECONDS", "SECONDS", "HOURS", "DAYS"}));
    add({"'input format'"},
        texts({"1:MILLISECONDS:EPOCH", "EPOCH|MILLISECONDS", "1:SECONDS:EPOCH"}));
    add({"'output format'"},
        texts({"1:HOURS:EPOCH", "EPOCH|MINUTES|5", "1:DAYS:SIMPLE_DATE_FORMAT:yyyy-MM-dd"}));
    add({"'granularity'"}, texts({"1:DAYS", "15:MINUTES", "6:HOURS"}));
    add({"pattern"}, texts({"yyyy-MM-dd", "yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss"}));
    add({"'regex'"}, texts({"^[A-M]", "(o)(.?)", "[a-z]+", "s|é", "\\d+"}));
    add({"'path'"}, texts({"$.a", "$.b[0]", "$.b[*]", "$.c.d", "$.*"}));
    add({"'condition'"},
        texts({R"("$.a" = 1)", R"("$.b[*]" IN (2, 3))", R"("$.c.d" IS NOT NULL)"}));
    add({"'type'"}, texts({"STRING", "STRING", "INT", "LONG", "DOUBLE", "INT_ARRAY"}));
    add({"separator", "'separator'"}, texts({",", " ", "o", "--"}));
    add({"part", "old", "new", "pad", "replacement"}, texts({"o", "N", "a", "é", "🍷", "0"}));
    add({"default", "literal"}, integers({0, 2, -1}));
    add({"default", "literal"}, texts({"red", "old"}));
    add({"start", "end", "length", "index", "group", "match", "digits", "scale"},
        integers({0, 1, 1, 2, 3, 5, -1}));
    add({"n", "size", "times", "occurrence", "precision"}, integers({1, 2, 3, 10}));
    add({"code"}, integers({65, 111, 233, 26085}));
    add({"percent"}, integers({0, 10, 50, 50, 75, 95, 100}));
    add({"log2m"}, integers({4, 8, 10}));
    add({"compression"}, integers({100, 200}));
    add({"distinct"}, {Value::boolean(true), Value::boolean(false)});
    return all;
  }();
  if (const auto found = by_name.find(name); found != by_name.end()) {
    return found->second;
  }
  // A quoted word that is not listed stands for itself, as the 'i' of a regular expression does.
  return name.starts_with('\'') ? std::vector{Value::string(name.substr(1, name.size() - 2))}
                                : std::vector<Value>();
}

/// Reads a usage such as "(text, 'regex'[, group[, default]]) Notes", and the letters of a
/// signature such as "si|i>s".
Signature read_signature(std::string_view usage, std::string_view letters,
                         std::size_t operands_max) {
  Signature signature{.result = letters.empty() ? '\0' : letters.back()};
  std::string types(letters.substr(0, letters.find('>')));
  std::erase(types, '|');
  std::vector<Parameter>& parameters = signature.parameters;
  std::string before = ", ";
  bool is_optional = false;
  for (std::size_t at = 1; at < usage.size() && usage[at] != ')';) {
    std::size_t end = at + 1;
    if (usage[at] == '\'') {
      end = std::min(usage.find('\'', end), usage.size() - 1) + 1;
    } else if (absl::ascii_isalpha(usage[at])) {
      end = std::min(usage.find_first_of(" ,[])", end), usage.size());
    }
    const std::string word(usage.substr(at, end - at));
    at = end;
    is_optional |= word == "[";
    signature.repeats_last |= word == ".";
    if (word == "FROM") {
      before = " FROM ";
    } else if (word.starts_with('\'') && parameters.size() == operands_max) {
      // The last parameter is one of several words.
      std::ranges::copy(literals_for(word), std::back_inserter(parameters.back().literals));
    } else if (word != "or" && (word.size() > 1 || absl::ascii_isalpha(word[0]))) {
      const char letter = parameters.size() < types.size() ? types[parameters.size()] : '\0';
      parameters.push_back({word, letter, std::exchange(before, ", "), literals_for(word)});
      signature.required += is_optional ? 0 : 1;
    }
  }
  return signature;
}

bool has_own_model(std::string_view name) {
  static const std::set<std::string> names = [] {
    std::set<std::string> all = {"add",   "sub",      "mult", "div", "nullif",
                                 "least", "greatest", "trim", "now", "ago"};
    for (const OpTraits& row : op_table) {
      if (row.op != Op::regexp_like && row.op != Op::json_match) {
        all.insert(canonical_function_name(row.spelling));
      }
    }
    return all;
  }();
  return names.contains(canonical_function_name(name));
}

}  // namespace

std::span<const Signature> function_signatures() {
  static const std::vector<Signature> signatures = [] {
    std::vector<Signature> all;
    for (const FunctionFamily& family : function_families()) {
      for (const Function& function : family.functions) {
        if (!has_own_model(function.name)) {
          all.push_back(read_signature(function.usage, function.signature, function.operands_max));
          all.back().names =
              split(std::string(function.name).append(" ").append(function.aliases), ' ');
        }
      }
    }
    return all;
  }();
  return signatures;
}

std::span<const Signature> aggregate_signatures() {
  static const std::vector<Signature> signatures = [] {
    std::vector<Signature> all;
    for (const AggregateFunction& function : aggregate_functions()) {
      all.push_back(read_signature(function.usage, {}, function.operands_max));
      all.back().names = {std::string(function.name)};
      all.back().traits = function.traits;
    }
    return all;
  }();
  return signatures;
}

}  // namespace cuvee::sim
