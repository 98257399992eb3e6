#include "sim/scenario/row_diff.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "broker/base/containers.h"
#include "broker/base/text.h"
#include "broker/data/value.h"
#include "fakes/rows/row_cell.h"
#include "sim/check/model/row_matcher.h"

namespace cuvee::sim {
namespace {

constexpr std::size_t diff_lines_max = 40;
constexpr std::size_t context_rows = 3;
/// Once this many rows have no partner, the answer is wrong anyway, so the rest are only sought
/// nearby.
constexpr std::size_t whole_searches_max = 100;
constexpr std::size_t near_rows = 8;

bool is_same_text(const std::string& written, const std::string& actual, Type type) {
  if (written == actual) {
    return true;
  }
  if (type == Type::json) {
    const Result<Json> left = parse_json(written);
    const Result<Json> right = parse_json(actual);
    return left && right && *left == *right;
  }
  if (type != Type::decimal && type != Type::timestamp && type != Type::bytes &&
      type != Type::boolean) {
    return false;
  }
  const Result<Value> left = read_spelled_value(type, written, {});
  const Result<Value> right = parse_value(type, actual);
  return left && right && *left == *right;
}

bool is_same_cell(const Json& expected, const Json& actual, Type type) {
  if (expected.is_null() || actual.is_null()) {
    return expected.is_null() && actual.is_null();
  }
  if (actual.is_array()) {
    return expected.is_array() &&
           std::ranges::equal(expected, actual, [type](const Json& left, const Json& right) {
             return is_same_cell(left, right, element_type(type));
           });
  }
  const std::string written = text_of_cell(expected);
  if (actual.is_number()) {
    double value = 0;
    return is_same_number(written, actual) ||
           (type == Type::float32 && absl::SimpleAtod(written, &value) &&
            static_cast<float>(value) == actual.get<float>());
  }
  const std::string text = text_of_cell(actual);
  return is_same_text(written, text, actual.is_boolean() ? Type::boolean : type);
}

/// Pairs expected rows with actual ones.
class RowPairing {
 public:
  RowPairing(const Json& expected, const AnswerTable& actual)
      : expected_(expected), actual_(actual.rows) {
    for (const std::string& name : actual.types) {
      types_.push_back(parse_type(name).value_or(Type::unknown));
    }
  }

  [[nodiscard]] bool is_same(std::size_t expected, std::size_t actual) const {
    const Json& left = expected_[expected];
    const Json& right = actual_[actual];
    bool same = left.is_array() && left.size() == types_.size();
    for (std::size_t column = 0; same && column < types_.size(); ++column) {
      same = is_same_cell(left[column], right[column], types_[column]);
    }
    return same;
  }

  /// Gives the rows that have no partner. Rows that are spelled as in the answer are
  /// paired first.
  UnpairedRows pair() {
    for (std::size_t row = 0; row < actual_.size(); ++row) {
      matcher_.candidates.emplace(show_value(actual_[row]), row);
    }
    std::vector<std::size_t> respelled;
    for (std::size_t row = 0; row < expected_.size(); ++row) {
      if (!take_partner(row, 1)) {
        respelled.push_back(row);
      }
    }
    UnpairedRows unpaired;
    std::vector<std::size_t>& missing = unpaired.expected;
    for (const std::size_t row : respelled) {
      if (!take_partner(row, missing.size() < whole_searches_max ? SIZE_MAX : near_rows)) {
        missing.push_back(row);
      }
    }
    for (const auto& [text, row] : matcher_.candidates) {
      unpaired.actual.push_back(row);
    }
    std::ranges::sort(unpaired.actual);
    return unpaired;
  }

 private:
  bool take_partner(std::size_t row, std::size_t tries) {
    const auto agrees = std::bind_front(&RowPairing::is_same, this, row);
    return matcher_.take(show_value(expected_[row]), agrees, tries).has_value();
  }

  const Json& expected_;
  const Json& actual_;
  std::vector<Type> types_;

  RowMatcher<std::string> matcher_;  ///< The actual rows, by their text.
};

/// Leaves out the rows that agree and are far from any that does not, and puts a header first.
std::vector<std::string> fold_diff(const std::vector<std::string>& lines,
                                   const AnswerTable& table) {
  std::vector<std::string> folded = {fmt::format("  # {}", fmt::join(table.columns, ", "))};
  const auto is_changed = [](const std::string& line) { return line[0] != ' '; };
  std::size_t skipped = 0;
  const auto end_fold = [&] {
    if (skipped > 0) {
      folded.push_back(fmt::format("  # ... {} more", std::exchange(skipped, 0)));
    }
  };
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::size_t first = index - std::min(index, context_rows);
    const auto near =
        std::span(lines).subspan(first, std::min(lines.size(), index + context_rows + 1) - first);
    if (folded.size() > diff_lines_max || std::ranges::none_of(near, is_changed)) {
      ++skipped;
      continue;
    }
    end_fold();
    folded.push_back(lines[index]);
  }
  end_fold();
  return folded;
}

}  // namespace

std::string text_of_cell(const Json& cell) {
  if (cell.is_string()) {
    return cell;
  }
  const std::string text = dump_json(cell);
  return cell.is_number() && text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
}

std::string show_value(const Json& value) {
  if (value.is_array()) {
    return fmt::format("[{}]", fmt::join(transformed(value, show_value), ", "));
  }
  std::string text = text_of_cell(value);
  const bool needs_quotes =
      text.empty() || text != trim(text) || text == "~" || text == "-" || text.starts_with("- ") ||
      std::ranges::any_of(text, absl::ascii_iscntrl) || equals_ignoring_case(text, "null") ||
      text.find_first_of(",:#[]{}\"?") != std::string::npos ||
      std::string_view("&*!|>'%@`").find(text[0]) != std::string_view::npos;
  return value.is_string() && needs_quotes ? dump_json(value) : text;
}

bool is_same_number(const std::string& written, const Json& actual) {
  std::int64_t whole = 0;
  if (actual.is_number_integer() && absl::SimpleAtoi(written, &whole)) {
    return actual == whole;
  }
  double value = 0;
  if (!absl::SimpleAtod(written, &value)) {
    return false;
  }
  const double size = std::abs(actual.get<double>());
  const double gap = std::abs(value - actual.get<double>());
  if (actual.is_number_integer()) {
    return gap == 0;
  }
  const Result<Decimal> digits = Decimal::parse(written);
  const double last_place = digits ? std::pow(10.0, -std::max(digits->scale(), 0)) : 0;
  return gap <= 1e-12 * (value == 0 ? 1 : size) || (gap <= 5e-6 * size && gap < last_place / 2);
}

std::optional<Problem> diff_rows(const Json& expected, const AnswerTable& actual, bool in_order) {
  if (const UnpairedRows misplaced = find_misplaced_rows(expected, actual);
      misplaced.expected.empty() && misplaced.actual.empty()) {
    return std::nullopt;
  }
  RowPairing pairing(expected, actual);
  const auto [missing, extra] = pairing.pair();
  const bool same_rows = missing.empty() && expected.size() == actual.rows.size();
  if (same_rows && !in_order) {
    return std::nullopt;
  }
  std::vector<std::string> lines;
  for (std::size_t row = 0; row < std::max(expected.size(), actual.rows.size()); ++row) {
    const bool is_moved = same_rows && !pairing.is_same(row, row);
    if (is_moved || std::ranges::binary_search(missing, row)) {
      lines.push_back("- " + show_value(expected[row]));
    }
    if (row < actual.rows.size()) {
      lines.push_back((is_moved || std::ranges::binary_search(extra, row) ? "+ " : "  ") +
                      show_value(actual.rows[row]));
    }
  }
  return Problem{same_rows ? "the rows are in another order (- expected, + actual)"
                           : "the rows differ (- expected, + actual)",
                 fold_diff(lines, actual)};
}

UnpairedRows find_unpaired_rows(const Json& expected, const AnswerTable& actual) {
  return RowPairing(expected, actual).pair();
}

UnpairedRows find_misplaced_rows(const Json& expected, const AnswerTable& actual) {
  const RowPairing pairing(expected, actual);
  UnpairedRows misplaced;
  for (std::size_t row = 0; row < std::max(expected.size(), actual.rows.size()); ++row) {
    const bool is_expected = row < expected.size();
    const bool has_come = row < actual.rows.size();
    if (is_expected && has_come && pairing.is_same(row, row)) {
      continue;
    }
    if (is_expected) {
      misplaced.expected.push_back(row);
    }
    if (has_come) {
      misplaced.actual.push_back(row);
    }
  }
  return misplaced;
}

std::vector<std::string> show_rows(const AnswerTable& table) {
  const auto as_added = [](const Json& row) { return "+ " + show_value(row); };
  return fold_diff(transformed(table.rows, as_added), table);
}

}  // namespace cuvee::sim
