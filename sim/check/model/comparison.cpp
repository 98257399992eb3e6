#include "sim/check/model/comparison.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "broker/base/text.h"
#include "sim/check/model/row_matcher.h"
#include "sim/check/record/tokens.h"

namespace cuvee::sim::check {
namespace {

constexpr double rounding_allowance = 1e-9;
constexpr std::size_t rows_shown_max = 8;

/// A model without its LIMIT, and with its sort keys as further columns.
struct OpenModel {
  std::string sql;
  std::size_t added_columns = 0;
  std::vector<std::size_t> keys;
  std::size_t offset = 0;
  std::size_t limit = SIZE_MAX;
};

Status read_model_limit(std::span<const SqlToken> tokens, OpenModel& model) {
  const auto number = [&](std::size_t at, std::size_t& target) {
    return absl::SimpleAtoi(tokens[at].text, &target);
  };
  const bool is_read = tokens.empty() || (tokens.size() == 2 && number(1, model.limit)) ||
                       (tokens.size() == 4 && tokens[2].is(",") && number(1, model.offset) &&
                        number(3, model.limit)) ||
                       (tokens.size() == 4 && tokens[2].is("OFFSET") && number(1, model.limit) &&
                        number(3, model.offset));
  if (!is_read) {
    return invalid("its LIMIT and OFFSET must be plain numbers");
  }
  return {};
}

/// The expressions of an ORDER BY list, without their directions.
std::vector<std::span<const SqlToken>> split_sort_keys(std::span<const SqlToken> list) {
  std::vector<std::span<const SqlToken>> keys;
  while (!list.empty()) {
    const auto comma = std::ranges::find_if(
        list, [](const SqlToken& token) { return token.depth == 0 && token.is(","); });
    const auto direction = std::find_if(list.begin(), comma, [](const SqlToken& token) {
      return token.depth == 0 && (token.is("ASC") || token.is("DESC") || token.is("NULLS"));
    });
    if (direction != list.begin()) {
      keys.emplace_back(list.begin(), direction);
    }
    list = {comma == list.end() ? comma : comma + 1, list.end()};
  }
  return keys;
}

std::optional<std::size_t> find_key_column(std::span<const SqlToken> key,
                                           const std::vector<std::string>& names) {
  if (std::size_t ordinal = 0; key.size() == 1 && key[0].kind == SqlToken::Kind::number &&
                               absl::SimpleAtoi(key[0].text, &ordinal)) {
    return ordinal - 1;  // SQLite has checked its range.
  }
  for (std::size_t index = 0; key.size() == 1 && index < names.size(); ++index) {
    if (key[0].is_name() && equals_ignoring_case(key[0].text, names[index])) {
      return index;
    }
  }
  return std::nullopt;
}

Result<OpenModel> open_model(Reference& reference, const std::string& sql) {
  std::vector<SqlToken> tokens = split_sql(sql);
  tokens.resize(find_outer(tokens, ";"));
  const std::size_t limit = find_outer(tokens, "LIMIT");
  const std::size_t order = find_outer(tokens, "ORDER");
  OpenModel model;
  CUVEE_TRY(read_model_limit(std::span(tokens).subspan(limit), model));
  model.sql = sql.substr(0, limit == 0 ? 0 : tokens[limit - 1].end);
  if (order + 2 >= limit) {
    return model;
  }
  CUVEE_ASSIGN(const std::vector<std::string> names, reference.columns_of(model.sql));
  std::string added;
  for (const auto key : split_sort_keys(std::span(tokens).subspan(order + 2, limit - order - 2))) {
    const std::optional<std::size_t> column = find_key_column(key, names);
    model.keys.push_back(column ? *column : names.size() + model.added_columns++);
    if (!column) {
      added += ", " + sql.substr(key.front().begin, key.back().end - key.front().begin);
    }
  }
  model.sql.insert(tokens[std::min(find_outer(tokens, "FROM"), order)].begin, added + " ");
  return model;
}

/// Only `left` may be a range.
bool cells_agree(const ModelCell& left, const ModelCell& right) {
  const std::optional<double> first = number_in(left);
  const std::optional<double> second = number_in(right);
  if (const auto* range = std::get_if<ModelRange>(&left); range != nullptr && second) {
    return cells_agree(std::fmin(std::fmax(*second, range->low), range->high), right);
  }
  if (!first || !second ||
      (!std::holds_alternative<double>(left) && !std::holds_alternative<double>(right))) {
    return left == right;
  }
  const double size = std::max({1.0, std::abs(*first), std::abs(*second)});
  return *first == *second ||
         (std::isfinite(size) && std::abs(*first - *second) <= size * rounding_allowance);
}

/// Any order will do in which 1 and 1.0 are neighbours.
bool cell_precedes(const ModelCell& left, const ModelCell& right) {
  const std::optional<double> first = number_in(left);
  const std::optional<double> second = number_in(right);
  return first && second ? *first < *second : left < right;
}

/// Keys that differ only by rounding may sort either way, whatever keys follow them.
bool rows_tie(const ModelRow& left, const ModelRow& right, const std::vector<std::size_t>& keys) {
  for (const std::size_t key : keys) {
    if (!cells_agree(left[key], right[key])) {
      return false;
    }
    if (number_in(left[key]) != number_in(right[key])) {
      return true;
    }
  }
  return true;
}

std::string describe_row(const ModelRow& row) {
  std::vector<std::string> cells;
  for (const ModelCell& cell : row) {
    if (const auto* text = std::get_if<std::string>(&cell)) {
      cells.push_back(fmt::format("'{}'", *text));
    } else if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
      cells.push_back(fmt::to_string(*integer));
    } else if (const auto* range = std::get_if<ModelRange>(&cell)) {
      cells.push_back(fmt::format("{} to {}", range->low, range->high));
    } else {
      cells.push_back(number_in(cell) ? fmt::to_string(*number_in(cell)) : "null");
    }
  }
  return fmt::format("[{}]", fmt::join(cells, ", "));
}

std::string describe_rows(std::span<const ModelRow> rows) {
  std::vector<std::string> shown;
  for (const ModelRow& row : rows.first(std::min(rows.size(), rows_shown_max))) {
    shown.push_back(describe_row(row));
  }
  if (rows.size() > shown.size()) {
    shown.push_back(fmt::format("and {} more", rows.size() - shown.size()));
  }
  return shown.empty() ? "no rows" : fmt::to_string(fmt::join(shown, " "));
}

/// Pairs rows with a model's rows that hold ranges. Ranges overlap, so a row may have to give up
/// its partner for another, as in Kuhn's algorithm for bipartite matching.
class RangeMatcher {
 public:
  RangeMatcher(std::span<const ModelRow> given, std::span<const ModelRow> allowed)
      : given_(given), allowed_(allowed), partners_(allowed.size()) {}

  bool place(std::size_t row) {
    std::vector<bool> visited(allowed_.size());
    return place(row, visited);
  }

 private:
  bool place(std::size_t row, std::vector<bool>& visited) {
    for (const bool displaces : {false, true}) {
      for (std::size_t other = 0; other < allowed_.size(); ++other) {
        if (visited[other] || partners_[other].has_value() != displaces ||
            !std::ranges::equal(allowed_[other], given_[row], cells_agree)) {
          continue;
        }
        visited[other] = true;
        if (!displaces || place(*partners_[other], visited)) {
          partners_[other] = row;
          return true;
        }
      }
    }
    return false;
  }

  std::span<const ModelRow> given_;
  std::span<const ModelRow> allowed_;
  std::vector<std::optional<std::size_t>> partners_;  ///< For each allowed row, a given one.
};

bool has_range(const ModelRow& row) {
  return std::ranges::any_of(
      row, [](const ModelCell& cell) { return std::holds_alternative<ModelRange>(cell); });
}

/// The first of `given` for which no row of `allowed` is left.
std::optional<std::size_t> find_unmatched_row(std::span<const ModelRow> given,
                                              std::span<const ModelRow> allowed) {
  if (std::ranges::any_of(allowed, has_range)) {
    RangeMatcher matcher(given, allowed);
    for (std::size_t index = 0; index < given.size(); ++index) {
      if (!matcher.place(index)) {
        return index;
      }
    }
    return std::nullopt;
  }
  const auto precedes = [](const ModelRow* left, const ModelRow* right) {
    return std::ranges::lexicographical_compare(*left, *right, cell_precedes);
  };
  RowMatcher<const ModelRow*, decltype(precedes)> matcher;
  for (std::size_t index = 0; index < allowed.size(); ++index) {
    matcher.candidates.emplace(&allowed[index], index);
  }
  for (std::size_t index = 0; index < given.size(); ++index) {
    const auto agrees = [&](std::size_t other) {
      return std::ranges::equal(allowed[other], given[index], cells_agree);
    };
    if (!matcher.take(&given[index], agrees)) {
      return index;
    }
  }
  return std::nullopt;
}

/// Where each run of rows that tie comes to its end.
std::vector<std::size_t> find_tie_ends(const std::vector<ModelRow>& rows, const OpenModel& model) {
  std::vector<std::size_t> ends;
  for (std::size_t end = 1; end <= rows.size(); ++end) {
    if (end == rows.size() || !rows_tie(rows[end - 1], rows[end], model.keys)) {
      ends.push_back(end);
    }
  }
  return ends;
}

/// Rewrites the quoted times of a JSON list from UTC into `zone`.
std::string show_timestamps(std::string_view list, DefaultZone zone) {
  std::vector<std::string> pieces = absl::StrSplit(std::string(list), '"');
  for (std::size_t at = 1; at < pieces.size(); at += 2) {
    const Result<std::int64_t> time = parse_timestamp(pieces[at]);
    pieces[at] = time ? zone.format(*time) : pieces[at];
  }
  return fmt::to_string(fmt::join(pieces, "\""));
}

std::vector<std::string> compare_rows_with(std::vector<ModelRow> rows,
                                           const std::vector<std::size_t>& tie_ends,
                                           const OpenModel& model,
                                           const std::vector<ModelRow>& given) {
  for (ModelRow& row : rows) {
    row.resize(row.size() - model.added_columns);
  }
  const std::size_t first = std::min(model.offset, rows.size());
  const std::size_t count = std::min(model.limit, rows.size() - first);
  const auto differ = [&](std::string how) -> std::vector<std::string> {
    return {std::move(how), "answer: " + describe_rows(given),
            "model:  " + describe_rows(std::span(rows).subspan(first, count))};
  };
  if (given.size() != count) {
    return differ(fmt::format("it has {} rows, and the model has {}", given.size(), count));
  }
  std::size_t begin = 0;
  for (const std::size_t end : tie_ends) {
    const std::size_t low = std::max(begin, first);
    const std::size_t high = std::min(end, first + count);
    if (low < high) {
      const auto share = std::span(given).subspan(low - first, high - low);
      if (const auto unmatched =
              find_unmatched_row(share, std::span(rows).subspan(begin, end - begin))) {
        return differ(fmt::format("the model does not allow {} as row {}",
                                  describe_row(share[*unmatched]), low - first + *unmatched + 1));
      }
    }
    begin = end;
  }
  return {};
}

}  // namespace

Result<std::vector<std::string>> compare_with_model(Reference& reference,
                                                    std::span<const ModelTable* const> tables,
                                                    const std::string& model, const Batch& answer,
                                                    DefaultZone zone) {
  CUVEE_TRY(reference.show(tables, model));
  CUVEE_ASSIGN(const OpenModel open, open_model(reference, model));
  CUVEE_ASSIGN(std::vector<ModelRow> rows, reference.run(open.sql));
  std::vector<ModelRow> given(answer.row_count());
  for (std::size_t index = 0; index < given.size(); ++index) {
    for (const Column& column : answer.columns) {
      given[index].push_back(to_model_cell(column.value(index)));
    }
  }
  const std::vector<std::size_t> tie_ends = find_tie_ends(rows, open);
  for (ModelRow& row : rows) {
    for (std::size_t at = 0; at < std::min(row.size(), answer.columns.size()); ++at) {
      if (auto* time = std::get_if<std::int64_t>(&row[at]);
          time != nullptr && answer.columns[at].type() == Type::timestamp) {
        *time = zone.to_wall_clock(*time);
      } else if (auto* list = std::get_if<std::string>(&row[at]);
                 list != nullptr && !zone.is_utc() &&
                 answer.columns[at].type() == Type::timestamp_array) {
        *list = show_timestamps(*list, zone);
      } else if (const std::optional<double> number = number_in(row[at]);
                 number && answer.columns[at].type() == Type::float32) {
        row[at] = static_cast<double>(static_cast<float>(*number));
      }
    }
  }
  return compare_rows_with(std::move(rows), tie_ends, open, given);
}

}  // namespace cuvee::sim::check
