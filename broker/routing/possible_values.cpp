#include "broker/routing/possible_values.h"

#include <algorithm>
#include <functional>
#include <map>
#include <string>

#include "broker/compute/filter.h"

namespace cuvee {
namespace {

using Possible = std::optional<NumberRanges>;
using NumberOf = std::function<std::optional<std::int64_t>(const Value&)>;

NumberRanges unite_ranges(NumberRanges ranges) {
  std::ranges::sort(ranges, {}, &NumberRange::first);
  NumberRanges united;
  for (const NumberRange& range : ranges) {
    if (united.empty() || united.back().last < range.first) {
      united.push_back(range);
    } else {
      united.back().last = std::max(united.back().last, range.last);
    }
  }
  return united;
}

NumberRanges intersect_ranges(const NumberRanges& left, const NumberRanges& right) {
  NumberRanges shared;
  for (auto one = left.begin(), other = right.begin(); one != left.end() && other != right.end();) {
    const NumberRange both{std::max(one->first, other->first), std::min(one->last, other->last)};
    if (both.first <= both.last) {
      shared.push_back(both);
    }
    ++(one->last < other->last ? one : other);
  }
  return shared;
}

/// Reads a filter as a set of the numbers that stand for one column's values.
struct ColumnRangeAnalyzer {
  const Field& field;
  NumberOf number_of;
  /// How far in an exclusive bound moves. Nothing if numbers do not keep the values' order.
  std::optional<std::int64_t> exclusive_step;

  [[nodiscard]] Possible of_filter(const Expression& filter) const {
    if (filter.is_call(Op::logical_and)) {
      return of_all(filter.operands);
    }
    if (filter.is_call(Op::logical_or)) {
      return of_any(filter.operands);
    }
    if (!is_comparison(filter.op) || filter.operands.empty() ||
        filter.operands[0] != Expression::identifier(field.name)) {
      return std::nullopt;
    }
    const QueryResult<Comparison> comparison = read_comparison(filter, field.type);
    if (!comparison || comparison->kind == Comparison::Kind::not_in) {
      return std::nullopt;
    }
    return comparison->kind == Comparison::Kind::in ? of_values(comparison->values)
                                                    : of_bounds(*comparison);
  }

  [[nodiscard]] Possible of_all(const std::vector<Expression>& terms) const {
    Possible all;
    for (const Expression& term : terms) {
      if (Possible own = of_filter(term)) {
        all = all ? intersect_ranges(*all, *own) : *std::move(own);
      }
    }
    return all;
  }

  [[nodiscard]] Possible of_any(const std::vector<Expression>& terms) const {
    NumberRanges any;
    for (const Expression& term : terms) {
      const Possible own = of_filter(term);
      if (!own) {
        return std::nullopt;
      }
      any.insert(any.end(), own->begin(), own->end());
    }
    return unite_ranges(std::move(any));
  }

  [[nodiscard]] Possible of_values(const std::vector<Value>& values) const {
    NumberRanges points;
    for (const Value& value : values) {
      const std::optional<std::int64_t> number = number_of(value);
      if (!number) {
        return std::nullopt;
      }
      points.push_back({*number, *number});
    }
    return unite_ranges(std::move(points));
  }

  [[nodiscard]] Possible of_bounds(const Comparison& comparison) const {
    if (!exclusive_step) {
      return std::nullopt;
    }
    const auto end_at = [&](const std::optional<Comparison::Bound>& bound, std::int64_t inwards,
                            std::int64_t open) {
      const std::optional<std::int64_t> number = bound ? number_of(bound->value) : std::nullopt;
      std::int64_t end = 0;
      return !number || __builtin_add_overflow(*number, bound->inclusive ? 0 : inwards, &end) ? open
                                                                                              : end;
    };
    const NumberRange range{end_at(comparison.low, *exclusive_step, INT64_MIN),
                            end_at(comparison.high, -*exclusive_step, INT64_MAX)};
    return range.first <= range.last ? NumberRanges{range} : NumberRanges();
  }
};

}  // namespace

bool overlaps(const NumberRanges& ranges, NumberRange range) {
  const auto next = std::ranges::lower_bound(ranges, range.first, {}, &NumberRange::last);
  return next != ranges.end() && next->first <= range.last;
}

std::optional<NumberRanges> possible_times(const Expression& filter, const Field& field,
                                           const DateTimeFormat& format) {
  const auto milliseconds_of = [&](const Value& value) -> std::optional<std::int64_t> {
    if (field.type == Type::timestamp) {
      return value.as_integer();
    }
    const std::string text = to_string(value);
    const Result<std::int64_t> instant = format.to_milliseconds(text);
    // Another spelling of a date need not sort where that date does.
    const bool is_usual =
        instant && (!format.is_pattern() || format.from_milliseconds(*instant) == text);
    return is_usual ? std::optional(*instant) : std::nullopt;
  };
  const bool shares_milliseconds = !format.is_pattern() && format.count_at(1) > 1;
  return ColumnRangeAnalyzer{field, milliseconds_of, shares_milliseconds ? 0 : 1}.of_filter(filter);
}

std::optional<NumberRanges> possible_partitions(const Expression& filter, const Field& field,
                                                const PartitionFunction& function) {
  const auto partition_of = [&](const Value& value) {
    const Result<std::int64_t> partition = function.partition_of(value);
    return partition ? std::optional(*partition) : std::nullopt;
  };
  return ColumnRangeAnalyzer{field, partition_of, std::nullopt}.of_filter(filter);
}

std::optional<std::vector<Value>> possible_values(const Expression& filter, const Field& field) {
  std::vector<Value> met;
  std::map<std::string, std::int64_t> positions;
  const auto position_of = [&](const Value& value) {
    const auto [entry, is_new] = positions.try_emplace(to_string(value), std::ssize(met));
    if (is_new) {
      met.push_back(value);
    }
    return std::optional(entry->second);
  };
  const Possible ranges = ColumnRangeAnalyzer{field, position_of, std::nullopt}.of_filter(filter);
  if (!ranges) {
    return std::nullopt;
  }
  std::vector<Value> values;
  for (const NumberRange& range : *ranges) {
    values.insert(values.end(), met.begin() + range.first, met.begin() + range.last + 1);
  }
  return values;
}

}  // namespace cuvee
