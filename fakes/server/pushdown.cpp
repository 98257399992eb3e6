#include "fakes/server/pushdown.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "broker/compute/filter.h"

namespace cuvee::fakes {

namespace {

/// Well within SQLite's limits on parameters and on the depth of an expression.
constexpr std::size_t pushed_parameters_max = 256;
/// Pinot does not prune by a longer IN list.
constexpr std::size_t pruning_values_max = 10;

struct FieldComparison : Comparison {
  const StoredSegment::StoredField* field = nullptr;

  [[nodiscard]] std::vector<Value> literals() const {
    std::vector<Value> all = values;
    for (const auto& bound : {low, high}) {
      if (bound) {
        all.push_back(bound->value);
      }
    }
    return all;
  }
};

/// NaN and -0.0 compare in more than one way, so they are left to compute.
bool is_ordinary_value(const Value& value) {
  return !value.is_null() &&
         (storage_of(value.type()) != Storage::real ||
          (!std::isnan(value.as_real()) && compare_reals(value.as_real(), -0.0) != 0));
}

std::optional<FieldComparison> as_field_comparison(const Expression& term,
                                                   const StoredSegment& segment,
                                                   std::size_t literals_max) {
  if (!is_comparison(term) || term.operands.empty() || term.operands.size() - 1 > literals_max ||
      !term.operands[0].is_identifier()) {
    return std::nullopt;
  }
  const StoredSegment::StoredField* field = segment.find(term.operands[0].name);
  if (field == nullptr || !is_ordinary_value(field->greatest)) {
    return std::nullopt;
  }
  QueryResult<Comparison> read = read_comparison(term, field->type);
  if (!read) {
    return std::nullopt;
  }
  FieldComparison comparison{std::move(*read), field};
  return std::ranges::all_of(comparison.literals(), is_ordinary_value) ? std::optional(comparison)
                                                                       : std::nullopt;
}

bool suits_sqlite(const FieldComparison& comparison) {
  const Type type = comparison.field->type;
  // SQLite orders bytes, which differs from Java's order of strings only from U+E000 up.
  const auto orders_alike = [type](const std::optional<Comparison::Bound>& bound) {
    return !bound || (type != Type::string && type != Type::json) ||
           std::ranges::none_of(bound->value.as_text(),
                                [](unsigned char byte) { return byte >= 0xEE; });
  };
  return !is_array(type) && type != Type::decimal && orders_alike(comparison.low) &&
         orders_alike(comparison.high);
}

void push_comparison(const FieldComparison& comparison, bool null_handling,
                     Database::Condition& condition) {
  const auto add = [&](std::size_t column, std::string_view test) {
    condition.sql += fmt::format("{}c{} {}", condition.sql.empty() ? "" : " AND ", column, test);
  };
  const std::size_t column = comparison.field->column;
  if (comparison.kind != Comparison::Kind::range) {
    std::string marks = "?";
    for (std::size_t index = 1; index < comparison.values.size(); ++index) {
      marks += ",?";
    }
    add(column,
        fmt::format("{}IN ({})", comparison.kind == Comparison::Kind::in ? "" : "NOT ", marks));
  }
  if (comparison.low) {
    add(column, comparison.low->inclusive ? ">= ?" : "> ?");
  }
  if (comparison.high) {
    add(column, comparison.high->inclusive ? "<= ?" : "< ?");
  }
  if (null_handling && comparison.field->null_column) {
    add(*comparison.field->null_column, "= 0");
  }
  std::ranges::move(comparison.literals(), std::back_inserter(condition.parameters));
}

void split_term(const Expression& term, const StoredSegment& segment, bool null_handling,
                SplitFilter& split) {
  if (term.is_call("AND")) {
    for (const Expression& operand : term.operands) {
      split_term(operand, segment, null_handling, split);
    }
    return;
  }
  const std::optional<FieldComparison> comparison =
      as_field_comparison(term, segment, pushed_parameters_max);
  const std::size_t literals = comparison ? comparison->literals().size() : 0;
  if (literals > 0 && split.condition.parameters.size() + literals <= pushed_parameters_max &&
      suits_sqlite(*comparison)) {
    push_comparison(*comparison, null_handling, split.condition);
  } else {
    split.rest.push_back(&term);
  }
}

}  // namespace

bool excludes_segment(const Expression& filter, const StoredSegment& segment) {
  const auto excludes = [&](const Expression& term) { return excludes_segment(term, segment); };
  if (filter.is_call("AND")) {
    return std::ranges::any_of(filter.operands, excludes);
  }
  if (filter.is_call("OR")) {
    return std::ranges::all_of(filter.operands, excludes);
  }
  const std::optional<FieldComparison> comparison =
      as_field_comparison(filter, segment, pruning_values_max);
  if (!comparison || comparison->kind == Comparison::Kind::not_in) {
    return false;
  }
  const Value& least = comparison->field->least;
  const Value& greatest = comparison->field->greatest;
  if (comparison->kind == Comparison::Kind::in) {
    return std::ranges::all_of(comparison->values, [&](const Value& value) {
      return compare(value, least) < 0 || compare(value, greatest) > 0;
    });
  }
  const auto& low = comparison->low;
  const auto& high = comparison->high;
  return (low && compare(low->value, greatest) >= (low->inclusive ? 1 : 0)) ||
         (high && compare(least, high->value) >= (high->inclusive ? 1 : 0));
}

SplitFilter split_filter(const Expression& filter, const StoredSegment& segment,
                         bool null_handling) {
  SplitFilter split;
  split_term(filter, segment, null_handling, split);
  return split;
}

}  // namespace cuvee::fakes
