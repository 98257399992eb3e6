#include "broker/execute/join_matcher.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "broker/base/containers.h"
#include "broker/bind/relation.h"
#include "broker/compute/cast.h"
#include "broker/compute/filter.h"
#include "broker/compute/key_index.h"
#include "broker/execute/operators.h"

namespace cuvee {
namespace {

bool is_within(const Expression& expression, const Layout& layout) {
  if (expression.is_identifier()) {
    return layout.find(expression).has_value();
  }
  return std::ranges::all_of(expression.operands,
                             [&](const Expression& operand) { return is_within(operand, layout); });
}

/// Casts two keys so that their cells can be compared as they are stored. Says whether that is
/// exact.
bool store_alike(Evaluator& left, Evaluator& right) {
  const auto either = [&](auto test) { return test(left.type()) || test(right.type()); };
  if (storage_of(left.type()) == storage_of(right.type())) {
    return true;
  }
  const bool as_real = either([](Type type) { return storage_of(type) == Storage::real; });
  const bool is_exact =
      !as_real || !either([](Type type) { return type == Type::int64 || type == Type::decimal; });
  const Type type = as_real ? Type::float64 : Type::decimal;
  left = cast_to(std::move(left), type);
  right = cast_to(std::move(right), type);
  return is_exact;
}

/// Normalises a key so that two cells are equal exactly when `=` holds: NaN equals nothing, and
/// -0.0 equals 0.0.
Column as_equality_key(Column key) {
  if (key.storage() != Storage::real) {
    return key;
  }
  Column plain(key.type());
  for (std::size_t row = 0; row < key.size(); ++row) {
    if (key.is_null(row) || std::isnan(key.real(row))) {
      plain.append_null();
    } else {
      plain.append_real(key.real(row) + 0.0);
    }
  }
  return plain;
}

/// The bucket of each row, or no_group if it can match nothing.
QueryResult<std::vector<GroupId>> bucket_rows(const Batch& rows, std::span<const Evaluator> keys,
                                              std::span<const Evaluator> filters,
                                              const std::vector<bool>& nulls_match, KeyIndex* index,
                                              const Execution& execution) {
  Batch tested;
  for (std::size_t key = 0; key < keys.size(); ++key) {
    CUVEE_ASSIGN(Column cells, keys[key].evaluate(rows));
    tested.add({}, nulls_match[key] ? std::move(cells) : as_equality_key(std::move(cells)));
  }
  CUVEE_ASSIGN(std::vector<GroupId> buckets,
               keys.empty() ? std::vector<GroupId>(rows.row_count())
                            : number_rows(tested, *index, byte_size(tested), execution));
  for (std::size_t key = 0; key < keys.size(); ++key) {
    const Column& cells = tested.columns[key];
    for (std::size_t row = 0; !nulls_match[key] && cells.has_nulls() && row < cells.size(); ++row) {
      buckets[row] = cells.is_null(row) ? no_group : buckets[row];
    }
  }
  for (const Evaluator& filter : filters) {
    CUVEE_ASSIGN(const Column holds, filter.evaluate(rows));
    for (std::size_t row = 0; row < holds.size(); ++row) {
      buckets[row] = holds.is_null(row) || holds.integer(row) == 0 ? no_group : buckets[row];
    }
  }
  return buckets;
}

}  // namespace

struct JoinMatcher::Buckets {
  std::vector<GroupId> of_left;
  std::vector<std::size_t> begins;  ///< Where each bucket begins in `right_rows`, and then the end.
  std::vector<RowIndex> right_rows;

  [[nodiscard]] std::size_t byte_size() const {
    return sizeof(RowIndex) * (of_left.size() + right_rows.size()) +
           sizeof(std::size_t) * begins.size();
  }

  [[nodiscard]] std::span<RowIndex> rows_of(GroupId bucket) {
    return bucket == no_group
               ? std::span<RowIndex>()
               : std::span(right_rows).subspan(begins[bucket], begins[bucket + 1] - begins[bucket]);
  }
};

QueryResult<bool> JoinMatcher::add_key(const Expression& condition, const Layout& left,
                                       const Layout& right) {
  if (!condition.is_call(Op::equals, Op::is_not_distinct_from)) {
    return false;
  }
  const std::size_t side = is_within(condition.operands[0], left) ? 0 : 1;
  if (!is_within(condition.operands[side], left) ||
      !is_within(condition.operands[1 - side], right)) {
    return false;
  }
  CUVEE_ASSIGN(Evaluator first,
               Evaluator::compile(condition.operands[side], left, relational_semantics));
  CUVEE_ASSIGN(Evaluator second,
               Evaluator::compile(condition.operands[1 - side], right, relational_semantics));
  if (first.type() == Type::unknown || second.type() == Type::unknown) {
    return false;
  }
  const bool is_exact = store_alike(first, second);
  left_.keys.push_back(std::move(first));
  right_.keys.push_back(std::move(second));
  nulls_match_.push_back(!condition.is_call(Op::equals));
  return is_exact;
}

QueryResult<JoinMatcher> JoinMatcher::compile(std::span<const Expression> conditions,
                                              const Layout& left, const Layout& right) {
  JoinMatcher matcher;
  std::vector<Expression> rest;
  for (const Expression& condition : conditions) {
    if (const bool is_left = is_within(condition, left); is_left || is_within(condition, right)) {
      CUVEE_ASSIGN(Evaluator filter,
                   Evaluator::compile(condition, is_left ? left : right, relational_semantics));
      (is_left ? matcher.left_ : matcher.right_).filters.push_back(std::move(filter));
      continue;
    }
    CUVEE_ASSIGN(const bool is_settled, matcher.add_key(condition, left, right));
    if (!is_settled) {
      rest.push_back(condition);
    }
  }
  if (rest.empty()) {
    return matcher;
  }
  const Expression all = conjunction_of(std::move(rest));
  ColumnNames read;
  add_columns(all, read);
  Layout pair;
  matcher.left_.tested_columns = choose_columns(left, read, pair);
  matcher.right_.tested_columns = choose_columns(right, read, pair);
  CUVEE_ASSIGN(matcher.rest_, Evaluator::compile(all, pair, relational_semantics));
  return matcher;
}

QueryStatus JoinMatcher::compile_as_of(const Expression& inequality, const Layout& left,
                                       const Layout& right) {
  CUVEE_ASSIGN(left_.as_of, Evaluator::compile(inequality.operands[0], left, relational_semantics));
  CUVEE_ASSIGN(right_.as_of,
               Evaluator::compile(inequality.operands[1], right, relational_semantics));
  for (const auto& [side, operand, layout] :
       {std::tuple(&left_, &inequality.operands[0], &left),
        std::tuple(&right_, &inequality.operands[1], &right)}) {
    // A key equals itself unless it is null or NaN.
    CUVEE_ASSIGN(Evaluator is_ordered,
                 Evaluator::compile(Expression::call(Op::equals, {*operand, *operand}), *layout,
                                    relational_semantics));
    side->filters.push_back(std::move(is_ordered));
  }
  store_alike(*left_.as_of, *right_.as_of);
  looks_below_ = traits_of(inequality.op).has(OpTraits::lower_bound);
  takes_equal_ = traits_of(inequality.op).has(OpTraits::inclusive);
  return {};
}

QueryResult<JoinMatcher::Buckets> JoinMatcher::fill_buckets(const Batch& left, const Batch& right,
                                                            const Execution& execution) const {
  std::optional<KeyIndex> index;
  if (!right_.keys.empty()) {
    index.emplace(transformed(right_.keys, &Evaluator::type));
  }
  KeyIndex* const keys = index ? &*index : nullptr;
  CUVEE_ASSIGN(const std::vector<GroupId> of_right,
               bucket_rows(right, right_.keys, right_.filters, nulls_match_, keys, execution));
  if (index) {
    index->close();
  }
  Buckets buckets;
  CUVEE_ASSIGN(buckets.of_left,
               bucket_rows(left, left_.keys, left_.filters, nulls_match_, keys, execution));
  buckets.begins.resize((index ? index->size() : 1) + 1);
  for (const GroupId bucket : of_right) {
    if (bucket != no_group) {
      ++buckets.begins[bucket];
    }
  }
  std::partial_sum(buckets.begins.begin(), buckets.begins.end(), buckets.begins.begin());
  buckets.right_rows.resize(buckets.begins.back());
  for (std::size_t row = of_right.size(); row-- > 0;) {
    if (of_right[row] != no_group) {
      buckets.right_rows[--buckets.begins[of_right[row]]] = static_cast<RowIndex>(row);
    }
  }
  return buckets;
}

QueryResult<std::vector<RowIndex>> JoinMatcher::test_pairs(const Batch& left, const Batch& right,
                                                           const RowPairs& candidates) const {
  if (!rest_) {
    std::vector<RowIndex> all(candidates.left.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  Batch pairs;
  for (const std::size_t column : left_.tested_columns) {
    pairs.add({}, left.columns[column].take(candidates.left));
  }
  for (const std::size_t column : right_.tested_columns) {
    pairs.add({}, right.columns[column].take(candidates.right));
  }
  return matching_rows(*rest_, pairs);
}

QueryResult<RowPairs> JoinMatcher::match(const Batch& left, const Batch& right,
                                         std::size_t row_matches_max, std::size_t pairs_max,
                                         const Execution& execution) const {
  CUVEE_ASSIGN(Buckets buckets, fill_buckets(left, right, execution));
  RowPairs pairs;
  RowPairs candidates;
  std::vector<RowIndex> matches(buckets.of_left.size());
  const auto settle = [&]() -> QueryStatus {
    CUVEE_TRY(execution.checkpoint(buckets.byte_size() + 2 * sizeof(RowIndex) * pairs.left.size()));
    CUVEE_ASSIGN(const std::vector<RowIndex> passed, test_pairs(left, right, candidates));
    for (const RowIndex candidate : passed) {
      if (const RowIndex row = candidates.left[candidate]; matches[row]++ < row_matches_max) {
        pairs.left.push_back(row);
        pairs.right.push_back(candidates.right[candidate]);
      }
    }
    candidates.left.clear();
    candidates.right.clear();
    return {};
  };
  for (RowIndex row = 0; row < matches.size() && pairs.left.size() < pairs_max; ++row) {
    std::span<const RowIndex> others = buckets.rows_of(buckets.of_left[row]);
    others = rest_ ? others : others.first(std::min(others.size(), row_matches_max));
    while (!others.empty() && matches[row] < row_matches_max && pairs.left.size() < pairs_max) {
      const auto piece = others.first(std::min(others.size(), rows_between_stops));
      candidates.left.insert(candidates.left.end(), piece.size(), row);
      candidates.right.insert(candidates.right.end(), piece.begin(), piece.end());
      others = others.subspan(piece.size());
      CUVEE_TRY(candidates.left.size() >= rows_between_stops ? settle() : QueryStatus());
    }
  }
  CUVEE_TRY(settle());
  return pairs;
}

QueryResult<RowPairs> JoinMatcher::match_closest(const Batch& left, const Batch& right,
                                                 const Execution& execution) const {
  CUVEE_ASSERT(left_.as_of && right_.as_of, "an as-of join has its inequality compiled");
  CUVEE_ASSIGN(Buckets buckets, fill_buckets(left, right, execution));
  CUVEE_ASSIGN(Column wanted, left_.as_of->evaluate(left));
  CUVEE_ASSIGN(Column offered, right_.as_of->evaluate(right));
  wanted = as_equality_key(std::move(wanted));
  offered = as_equality_key(std::move(offered));
  // In this order, the rows that meet the inequality come first and the closest is the last of
  // them.
  const int sign = looks_below_ ? 1 : -1;
  for (GroupId bucket = 0; bucket + 1 < buckets.begins.size(); ++bucket) {
    CUVEE_TRY(check_stop(execution.stop));
    std::ranges::sort(buckets.rows_of(bucket), [&](RowIndex first, RowIndex second) {
      const int order = sign * compare_slots(offered, first, offered, second);
      return order != 0 ? order < 0 : first < second;
    });
  }
  RowPairs pairs;
  for (RowIndex row = 0; row < buckets.of_left.size(); ++row) {
    CUVEE_TRY(check_stop(execution.stop));
    const std::span<const RowIndex> others = buckets.rows_of(buckets.of_left[row]);
    const auto end = std::ranges::partition_point(others, [&](RowIndex other) {
      return sign * compare_slots(offered, other, wanted, row) < (takes_equal_ ? 1 : 0);
    });
    if (end != others.begin()) {
      pairs.left.push_back(row);
      pairs.right.push_back(*std::prev(end));
    }
  }
  return pairs;
}

}  // namespace cuvee
