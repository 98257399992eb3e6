#include "broker/compute/functions/json_match.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "broker/base/text.h"
#include "broker/data/value.h"
#include "broker/runtime/allowance.h"

namespace cuvee {
namespace {

constexpr int json_match_depth_max = 50;
constexpr std::size_t effort_per_parsed_test = 256;
constexpr std::size_t effort_per_parsed_literal = 128;
constexpr std::size_t effort_per_copied_scalar = 8;
constexpr std::size_t effort_per_compared_scalar = 4;

class JsonConditionParser {
 public:
  explicit JsonConditionParser(std::string_view text) : rest_(text) {}

  Result<JsonCondition> parse() {
    CUVEE_ASSIGN(JsonCondition condition, chain(Op::logical_or, 0));
    if (!trim(rest_).empty()) {
      return refusal();
    }
    if (lacks_ && !condition.parts.empty()) {
      return invalid("IS NULL cannot stand beside other conditions in JSON_MATCH");
    }
    return condition;
  }

 private:
  [[nodiscard]] Error refusal() const {
    return invalid(
        fmt::format("the condition of JSON_MATCH is not supported at '{}'", trim(rest_)));
  }

  bool accept(std::string_view word) {
    const std::string_view next = trim(rest_);
    const bool found = equals_ignoring_case(next.substr(0, word.size()), word);
    rest_ = found ? next.substr(word.size()) : rest_;
    return found;
  }

  bool take(const RE2& form, std::string& text) {
    re2::StringPiece rest(rest_.data(), rest_.size());
    const bool found = RE2::Consume(&rest, form, &text);
    rest_ = {rest.data(), rest.size()};
    return found;
  }

  Result<JsonCondition> chain(Op connective, int depth) {
    JsonCondition chained{.op = connective};
    do {
      CUVEE_ASSIGN(chained.parts.emplace_back(),
                   connective == Op::logical_or ? chain(Op::logical_and, depth) : term(depth));
    } while (accept(spelling_of(connective)));
    return chained.parts.size() == 1 ? std::move(chained.parts[0]) : std::move(chained);
  }

  Result<JsonCondition> term(int depth) {
    static const RE2 quoted(R"re(\s*"([^"]*)")re");
    if (depth < json_match_depth_max && accept("(")) {
      CUVEE_ASSIGN(JsonCondition inner, chain(Op::logical_or, depth + 1));
      return accept(")") ? Result<JsonCondition>(std::move(inner)) : refusal();
    }
    std::string path;
    if (!take(quoted, path)) {
      return refusal();
    }
    spend_effort(effort_per_parsed_test);
    JsonCondition test;
    CUVEE_ASSIGN(test.path, parse_json_path(path));
    return comparison(test) ? Result<JsonCondition>(std::move(test)) : refusal();
  }

  bool comparison(JsonCondition& test) {
    if (accept("IS")) {
      test.op = accept("NOT") ? Op::is_not_null : Op::is_null;
      lacks_ = lacks_ || test.op == Op::is_null;
      return accept("NULL");
    }
    if (accept("BETWEEN")) {
      test = {.op = Op::logical_and,
              .parts = {{Op::greater_or_equal, test.path}, {Op::less_or_equal, test.path}}};
      return literal(test.parts[0]) && accept("AND") && literal(test.parts[1]);
    }
    for (const Op op : {Op::equals, Op::not_equals, Op::less_or_equal, Op::greater_or_equal,
                        Op::less, Op::greater}) {
      if (accept(traits_of(op).symbol) || (op == Op::not_equals && accept("!="))) {
        test.op = op;
        return literal(test);
      }
    }
    test.op = accept("NOT") ? Op::not_in : Op::in;
    bool is_valid = accept("IN") && accept("(") && literal(test);
    while (is_valid && accept(",")) {
      is_valid = literal(test);
    }
    return is_valid && accept(")");
  }

  bool literal(JsonCondition& test) {
    static const RE2 number(R"(\s*(-?\d+(?:\.\d+)?))");
    static const RE2 truth(R"(\s*(true|false))");
    static const RE2 text(R"(\s*'((?:[^']|'')*)')");
    spend_effort(effort_per_parsed_literal);
    std::string& value = test.values.emplace_back();
    test.is_numeric = take(number, value);
    const bool found = test.is_numeric || take(truth, value) || take(text, value);
    RE2::GlobalReplace(&value, "''", "'");
    return found;
  }

  std::string_view rest_;
  bool lacks_ = false;
};

/// The scalars of one record.
using JsonRecord = std::vector<JsonLocation>;

bool leads_to(const JsonPath& concrete, const JsonPath& pattern) {
  return concrete.size() <= pattern.size() &&
         std::equal(concrete.begin(), concrete.end(), pattern.begin(),
                    [](const JsonStep& step, const JsonStep& wanted) {
                      return step == wanted || (wanted.is_wildcard() && step.index);
                    });
}

bool is_asked_for(const JsonCondition& condition, const JsonPath& concrete) {
  spend_effort(1 + concrete.size());
  return leads_to(concrete, condition.path) ||
         std::ranges::any_of(condition.parts, [&](const JsonCondition& part) {
           return is_asked_for(part, concrete);
         });
}

/// Flattens a value into records, which hold only the paths that `condition` reads.
Result<std::vector<JsonRecord>> flatten_json(const JsonLocation& place,
                                             const JsonCondition& condition) {
  constexpr std::size_t records_max = 100'000;
  const bool is_list = place.json.starts_with('[');
  if (!is_list && !place.json.starts_with('{')) {
    return std::vector<JsonRecord>{place.json == "null" ? JsonRecord() : JsonRecord{place}};
  }
  std::vector<JsonRecord> records(1);
  for (const JsonLocation& child : json_children(place)) {
    if (!is_asked_for(condition, child.path)) {
      continue;
    }
    CUVEE_ASSIGN(const std::vector<JsonRecord> own, flatten_json(child, condition));
    if ((is_list ? records.size() + own.size() : records.size() * own.size()) > records_max) {
      return invalid(fmt::format("a document flattens into more than {} records", records_max));
    }
    if (is_list) {
      records.insert(records.end(), own.begin(), own.end());
      continue;
    }
    for (const JsonRecord& earlier : std::exchange(records, {})) {
      for (JsonRecord record : own) {
        spend_effort(effort_per_copied_scalar * (1 + record.size() + earlier.size()));
        record.insert(record.end(), earlier.begin(), earlier.end());
        records.push_back(std::move(record));
      }
    }
  }
  return records;
}

bool scalar_meets(const JsonCondition& test, const std::string& text) {
  if (test.values.empty()) {
    return true;
  }
  const OpTraits& traits = traits_of(test.op);
  if (traits.family != OpFamily::inequality) {
    return (std::ranges::find(test.values, text) == test.values.end()) ==
           traits.has(OpTraits::negated);
  }
  int order = compare_strings(text, test.values[0]);
  if (double number = 0, bound = 0; test.is_numeric) {
    if (!absl::SimpleAtod(text, &number) || !absl::SimpleAtod(test.values[0], &bound)) {
      return false;
    }
    order = compare_reals(number, bound);
  }
  return order == 0 ? traits.has(OpTraits::inclusive)
                    : (order > 0) == traits.has(OpTraits::lower_bound);
}

bool record_meets(const JsonCondition& test, const JsonRecord& record) {
  spend_effort(1);
  const auto meets = [&](const JsonCondition& part) { return record_meets(part, record); };
  if (!test.parts.empty()) {
    return test.op == Op::logical_and ? std::ranges::all_of(test.parts, meets)
                                      : std::ranges::any_of(test.parts, meets);
  }
  return std::ranges::any_of(record, [&](const JsonLocation& scalar) {
    spend_effort(effort_per_compared_scalar + scalar.json.size() / bulk_bytes_per_effort +
                 test.values.size());
    return scalar.path.size() == test.path.size() && leads_to(scalar.path, test.path) &&
           scalar_meets(test, json_as_text(scalar.json));
  });
}

}  // namespace

Result<JsonCondition> JsonCondition::parse(std::string_view text) {
  return JsonConditionParser(text).parse();
}

Result<bool> JsonCondition::matches(std::string_view document) const {
  bool found = false;
  for (const JsonLocation& root : find_in_json(document, {})) {
    CUVEE_ASSIGN(const std::vector<JsonRecord> records, flatten_json(root, *this));
    found = std::ranges::any_of(
        records, [&](const JsonRecord& record) { return record_meets(*this, record); });
  }
  return found != (op == Op::is_null);
}

}  // namespace cuvee
