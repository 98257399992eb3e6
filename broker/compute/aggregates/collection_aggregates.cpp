#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "broker/base/text.h"
#include "broker/compute/aggregates/aggregate_library.h"
#include "broker/compute/aggregates/t_digest.h"
#include "broker/compute/cast.h"
#include "broker/wire/object_state.h"
#include "broker/wire/wire_scalar.h"

// The aggregates whose states hold the values that they have seen.

namespace cuvee {
namespace {

/// Real servers send an empty state, and not a null one, even with null handling.
Value value_of_no_rows(const Call& call) {
  return call.semantics.null_handling ? Value::null(Type::float64) : Value::float64(-HUGE_VAL);
}

class PercentileState final : public GroupState {
 public:
  PercentileState(double percent, Value none) : percent_(percent), none_(std::move(none)) {}

  Status add(const Column& values, std::size_t slot) override {
    values_.push_back(values.real(slot));
    return {};
  }
  Status merge(const Column& states, std::size_t slot) override {
    CUVEE_ASSIGN(const std::vector<double> others, decode_double_list(states.text(slot)));
    values_.insert(values_.end(), others.begin(), others.end());
    return {};
  }
  [[nodiscard]] Value state() const override { return object_value(encode_double_list(values_)); }
  [[nodiscard]] Value final_value() const override {
    if (values_.empty()) {
      return none_;
    }
    std::vector<double> values = values_;
    const auto rank =
        static_cast<std::ptrdiff_t>(static_cast<double>(values.size()) * percent_ / 100);
    const auto wanted = values.begin() + std::min(rank, std::ssize(values) - 1);
    std::nth_element(values.begin(), wanted, values.end(),
                     [](double left, double right) { return compare_reals(left, right) < 0; });
    return Value::float64(*wanted);
  }
  [[nodiscard]] std::size_t heap_bytes() const override {
    return values_.capacity() * sizeof(double);
  }

  [[nodiscard]] std::vector<double>& values() { return values_; }

 private:
  double percent_;
  Value none_;
  std::vector<double> values_;
};

/// A list of values that turns into a digest once it is long.
class SmartPercentileState final : public GroupState {
 public:
  SmartPercentileState(double percent, Value none)
      : percent_(percent), list_(percent, std::move(none)) {}

  Status add(const Column& values, std::size_t slot) override {
    CUVEE_TRY(list_.add(values, slot));
    return spill();
  }
  Status merge(const Column& states, std::size_t slot) override {
    if (object_kind(states.text(slot)) == ObjectKind::t_digest) {
      CUVEE_TRY(digest().merge(open_object(states.text(slot), ObjectKind::t_digest).rest()));
    } else {
      CUVEE_TRY(list_.merge(states, slot));
    }
    return spill();
  }
  [[nodiscard]] Value state() const override {
    return digest_ ? object_value(ObjectKind::t_digest, digest_->encode()) : list_.state();
  }
  [[nodiscard]] Value final_value() const override {
    return digest_ ? Value::float64(digest_->quantile(percent_ / 100)) : list_.final_value();
  }
  [[nodiscard]] std::size_t heap_bytes() const override {
    return list_.heap_bytes() + (digest_ ? digest_->byte_size() : 0);
  }

 private:
  static constexpr std::size_t values_max = 100'000;
  static constexpr double compression = 100;

  TDigest& digest() { return digest_ ? *digest_ : digest_.emplace(compression); }

  Status spill() {
    if (digest_ || list_.values().size() > values_max) {
      for (const double value : list_.values()) {
        CUVEE_TRY(digest().add(value));
      }
      list_.values().clear();
    }
    return {};
  }

  double percent_;
  PercentileState list_;
  std::optional<TDigest> digest_;
};

class ModeState final : public GroupState {
 public:
  enum class Tie : std::uint8_t { min, max, average };

  /// `type` is INT, LONG, FLOAT or DOUBLE, whose states are numbered in that order.
  ModeState(Type type, Tie tie, Value none) : type_(type), tie_(tie), none_(std::move(none)) {}

  Status add(const Column& values, std::size_t slot) override {
    ++counts_[values.element(slot)];
    return {};
  }
  Status merge(const Column& states, std::size_t slot) override {
    // An empty state is sent as a state of INTs, whatever the column.
    const bool of_ints = object_kind(states.text(slot)) == ObjectKind::int_counts;
    ByteReader reader = open_object(states.text(slot), of_ints ? ObjectKind::int_counts : kind());
    Column values(type_);
    for (std::size_t left = reader.count(scalar_width(type_)); left > 0; --left) {
      read_scalar(reader, type_, values);
      std::int64_t& count = counts_[values.element(values.size() - 1)];
      if (__builtin_add_overflow(count, reader.int64(), &count)) {
        reader.fail();
      }
    }
    return reader.done() && (!of_ints || type_ == Type::int32 || values.size() == 0)
               ? Status()
               : unreadable_state();
  }
  [[nodiscard]] Value state() const override {
    ByteWriter writer = begin_object(counts_.empty() ? ObjectKind::int_counts : kind());
    writer.count(counts_.size());
    Column values(type_);
    for (const auto& [value, count] : counts_) {
      values.append(value);
      write_scalar(writer, type_, values, values.size() - 1);
      writer.int64(count);
    }
    return object_value(writer.take());
  }
  [[nodiscard]] Value final_value() const override {
    std::int64_t most = 0;
    double sum = 0;
    std::vector<double> modes;
    for (const auto& [value, count] : counts_) {
      if (count > most) {
        most = count;
        sum = 0;
        modes.clear();
      }
      if (count == most) {
        sum += modes.emplace_back(value.to_double());
      }
    }
    if (modes.empty() || tie_ == Tie::average) {
      return modes.empty() ? none_ : Value::float64(sum / static_cast<double>(modes.size()));
    }
    return Value::float64(tie_ == Tie::min ? modes.front() : modes.back());
  }
  [[nodiscard]] std::size_t heap_bytes() const override { return counts_.size() * tree_node_bytes; }

 private:
  [[nodiscard]] ObjectKind kind() const {
    return static_cast<ObjectKind>(static_cast<int>(ObjectKind::int_counts) +
                                   static_cast<int>(type_));
  }

  Type type_;
  Tie tie_;
  Value none_;
  std::map<Value, std::int64_t, ValueOrder> counts_;
};

/// Collects the values into an array, or into one text if there is a separator.
class ListState final : public GroupState {
 public:
  ListState(Type type, bool distinct, std::optional<std::string> separator)
      : values_(type), distinct_(distinct), separator_(std::move(separator)) {}

  Status add(const Column& values, std::size_t slot) override {
    if (distinct_) {
      members_.insert(values.element(slot));
    } else {
      values_.append_slot(values, slot);
    }
    return {};
  }
  Status merge(const Column& states, std::size_t slot) override {
    ByteReader reader = open_object(states.text(slot), kind());
    Column others(values_.type());
    for (std::size_t left = reader.count(scalar_width(others.type())); left > 0; --left) {
      read_scalar(reader, others.type(), others);
      CUVEE_TRY(add(others, others.size() - 1));
    }
    return reader.done() ? Status() : unreadable_state();
  }
  [[nodiscard]] Value state() const override {
    // Lists and sets differ only in their kind.
    ByteWriter writer = begin_object(kind());
    writer.raw(encode_set(all_values()).substr(writer.size()));
    return object_value(writer.take());
  }
  [[nodiscard]] Value final_value() const override {
    const Column values = all_values();
    std::vector<Value> elements;
    std::string text;
    text.reserve(separator_ ? values.characters().size() + values.size() * separator_->size() : 0);
    for (std::size_t slot = 0; slot < values.size(); ++slot) {
      if (separator_) {
        text.append(slot == 0 ? "" : *separator_).append(values.text(slot));
      } else {
        elements.push_back(values.element(slot));
      }
    }
    if (separator_) {
      return values.size() == 0 ? Value::null(Type::string) : Value::string(std::move(text));
    }
    return Value::array(array_type(values.type()).value_or(Type::unknown), std::move(elements));
  }
  [[nodiscard]] std::size_t heap_bytes() const override {
    return values_.byte_size() + members_.size() * tree_node_bytes;
  }

 private:
  [[nodiscard]] Column all_values() const {
    Column values = values_;
    for (const Value& member : members_) {
      values.append(member);
    }
    return values;
  }

  [[nodiscard]] ObjectKind kind() const {
    const ObjectKind set = object_kind(encode_set(Column(values_.type())));
    if (distinct_) {
      return separator_ ? ObjectKind::ordered_string_set : set;
    }
    static const std::map<ObjectKind, ObjectKind> lists = {
        {ObjectKind::int_set, ObjectKind::int_list},
        {ObjectKind::long_set, ObjectKind::long_list},
        {ObjectKind::float_set, ObjectKind::float_list},
        {ObjectKind::double_set, ObjectKind::double_list},
        {ObjectKind::string_set, ObjectKind::string_list}};
    return lists.at(set);
  }

  Column values_;
  /// Used in place of the list if the values are to be distinct.
  std::set<Value, ValueOrder> members_;
  bool distinct_;
  std::optional<std::string> separator_;
};

/// Distinct values are counted where the rows are, and only counts are merged.
class PartitionedCountState final : public GroupState {
 public:
  Status add(const Column& values, std::size_t slot) override {
    members_.insert(values.element(slot));
    return {};
  }
  Status merge(const Column& states, std::size_t slot) override {
    if (!std::in_range<std::uint32_t>(states.integer(slot) >> 16)) {
      return unreadable_state();
    }
    merged_ += states.integer(slot);
    return {};
  }
  [[nodiscard]] Value state() const override {
    return Value::int64(merged_ + std::ssize(members_));
  }

  [[nodiscard]] std::size_t heap_bytes() const override {
    return members_.size() * tree_node_bytes;
  }

 private:
  std::set<Value, ValueOrder> members_;
  std::int64_t merged_ = 0;
};

template <class State>
QueryResult<Aggregate> bind_percentile(Call call) {
  CUVEE_ASSIGN(Evaluator reals, numeric_operand(call, 0));
  CUVEE_ASSIGN(const double percent, percent_operand(call));
  return aggregate_of(std::move(reals), false, State(percent, value_of_no_rows(call)));
}

QueryResult<Aggregate> bind_mode(Call call) {
  using enum ModeState::Tie;
  const Type from = call.operands[0].type();
  const Type stored = scalar_width(from) == 8 ? Type::int64 : Type::int32;
  const Type type = storage_of(from) == Storage::integer ? stored : from;
  if (type > Type::float64) {
    return unsupported_type(call, from);
  }
  CUVEE_ASSIGN(const std::string tie, literal_text(call, 1, "MIN"));
  if (tie != "MIN" && tie != "MAX" && tie != "AVG") {
    return validation_error(fmt::format("Function mode takes MIN, MAX or AVG, not '{}'", tie));
  }
  return aggregate_of(
      cast_to(call.operands[0], type), false,
      ModeState(type, tie == "AVG" ? average : (tie == "MAX" ? max : min), value_of_no_rows(call)));
}

QueryResult<Aggregate> bind_list(const Call& call, Type type,
                                 std::optional<std::string> separator) {
  CUVEE_ASSIGN(const std::string distinct, literal_text(call, 2, "false"));
  const Evaluator& values = call.operands[0];
  const bool empty_is_null = separator.has_value();
  return aggregate_of(
      cast_to(values, is_array(values.type()) ? array_type(type).value_or(type) : type),
      empty_is_null, ListState(type, equals_ignoring_case(distinct, "true"), std::move(separator)));
}

QueryResult<Aggregate> bind_array_aggregate(Call call) {
  CUVEE_ASSIGN(const Type type, declared_type(call, 1));
  return bind_list(call, type, std::nullopt);
}

QueryResult<Aggregate> bind_list_aggregate(Call call) {
  CUVEE_ASSIGN(std::string separator, literal_text(call, 1));
  return bind_list(call, Type::string, std::move(separator));
}

QueryResult<Aggregate> bind_partitioned_count(Call call) {
  return aggregate_of(call.operands[0], false, PartitionedCountState());
}

}  // namespace

std::span<const AggregateFunction> collection_aggregates() {
  using enum AggregateFunction::Trait;
  static constexpr AggregateFunction functions[] = {
      {"percentile", 2, 2, bind_percentile<PercentileState>, multi_value | mv_nulls_as_defaults,
       "(x, percent) One of the values, not interpolated. Also `percentile95(x)`."},
      {"percentileSmartTDigest", 2, 2, bind_percentile<SmartPercentileState>, multi_value,
       "(x, percent) As `percentile` up to 100,000 values, and then as `percentileTDigest`."},
      {"mode", 1, 2, bind_mode, short_name, "(x[, 'MIN', 'MAX' or 'AVG']) That settles a tie."},
      {"arrayAgg", 2, 3, bind_array_aggregate, multi_value | short_name,
       "(x, 'type'[, distinct]) Distinct values are sorted; others come in no set order."},
      {"listAgg", 2, 3, bind_list_aggregate, short_name,
       "(text, 'separator'[, distinct]) Distinct values are sorted."},
      {"segmentPartitionedDistinctCount", 1, 1, bind_partitioned_count, nulls_as_defaults,
       "(x) The sum of each segment's distinct count."},
  };
  return functions;
}

}  // namespace cuvee
