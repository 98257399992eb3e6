#include "fakes/server/query/execution.h"

#include <algorithm>
#include <cmath>

#include "broker/compute/filter.h"

namespace cuvee::fakes {

namespace {

/// Pinot does not prune by a longer IN list.
constexpr std::size_t pruning_values_max = 10;

/// NaN and -0.0 compare in more than one way, so they prune nothing.
bool is_ordinary_value(const Value& value) {
  return !value.is_null() &&
         (storage_of(value.type()) != Storage::real ||
          (!std::isnan(value.as_real()) && compare_reals(value.as_real(), -0.0) != 0));
}

bool misses_all(const Comparison& comparison, const Value& least, const Value& greatest) {
  if (comparison.kind == Comparison::Kind::in) {
    return std::ranges::all_of(comparison.values, [&](const Value& value) {
      return is_ordinary_value(value) &&
             (compare(value, least) < 0 || compare(value, greatest) > 0);
    });
  }
  const auto& low = comparison.low;
  const auto& high = comparison.high;
  if ((low && !is_ordinary_value(low->value)) || (high && !is_ordinary_value(high->value))) {
    return false;
  }
  return (low && compare(low->value, greatest) >= (low->inclusive ? 1 : 0)) ||
         (high && compare(least, high->value) >= (high->inclusive ? 1 : 0));
}

}  // namespace

bool excludes_segment(const Expression& filter, const StoredSegment& segment, DefaultZone zone) {
  const auto excludes = [&](const Expression& term) {
    return excludes_segment(term, segment, zone);
  };
  if (filter.is_call(Op::logical_and)) {
    return std::ranges::any_of(filter.operands, excludes);
  }
  if (filter.is_call(Op::logical_or)) {
    return std::ranges::all_of(filter.operands, excludes);
  }
  if (!compares_a_column(filter) || filter.operands.size() - 1 > pruning_values_max) {
    return false;
  }
  const StoredSegment::StoredField* field = segment.find(filter.operands[0].name);
  if (field == nullptr || !is_ordinary_value(field->greatest)) {
    return false;
  }
  const QueryResult<Comparison> comparison = read_comparison(filter, field->type, zone);
  return comparison && misses_all(*comparison, field->least, field->greatest);
}

}  // namespace cuvee::fakes
