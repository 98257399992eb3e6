#include <set>

#include "broker/compute/aggregates/aggregate_library.h"
#include "broker/compute/aggregates/hyper_log_log.h"
#include "broker/compute/aggregates/quantile_digest.h"
#include "broker/compute/aggregates/t_digest.h"
#include "broker/compute/java_text.h"
#include "broker/wire/bitmap.h"
#include "broker/wire/object_state.h"

// The aggregates that estimate.

namespace cuvee {
namespace {

/// The bytes of a sketch. For a cell of another kind they are empty, which is not a valid sketch.
std::string_view sketch_payload(const Column& states, std::size_t slot, ObjectKind kind) {
  return open_object(states.text(slot), kind).rest();
}

class LogLogState final : public GroupState {
 public:
  LogLogState(int log2m, bool is_raw) : sketch_(log2m), is_raw_(is_raw) {}

  /// BYTES hold sketches that were made earlier.
  Status add(const Column& values, std::size_t slot) override {
    if (element_type(values.type()) == Type::bytes) {
      return sketch_.merge(values.text(slot));
    }
    sketch_.add(values.element(slot));
    return {};
  }
  Status merge(const Column& states, std::size_t slot) override {
    return sketch_.merge(sketch_payload(states, slot, ObjectKind::hyper_log_log));
  }
  [[nodiscard]] Value state() const override {
    return object_value(ObjectKind::hyper_log_log, sketch_.encode());
  }
  [[nodiscard]] Value final_value() const override {
    return is_raw_ ? Value::string(to_hex(sketch_.encode())) : Value::int64(sketch_.estimate());
  }
  [[nodiscard]] std::size_t heap_bytes() const override { return sketch_.byte_size(); }

 private:
  HyperLogLog sketch_;
  bool is_raw_;
};

/// A set that turns into a HyperLogLog once it is large.
class SmartLogLogState final : public GroupState {
 public:
  explicit SmartLogLogState(Type type) : type_(type) {}

  Status add(const Column& values, std::size_t slot) override {
    members_.insert(values.element(slot));
    if (sketch_ || members_.size() > members_max) {
      spill();
    }
    return {};
  }
  Status merge(const Column& states, std::size_t slot) override {
    if (object_kind(states.text(slot)) == ObjectKind::hyper_log_log) {
      return spill().merge(sketch_payload(states, slot, ObjectKind::hyper_log_log));
    }
    CUVEE_ASSIGN(const Column set, decode_set(states.text(slot)));
    if (set.size() > 0 && set.storage() != storage_of(type_)) {
      return unreadable_state();
    }
    for (std::size_t member = 0; member < set.size(); ++member) {
      CUVEE_TRY(add(set, member));
    }
    return {};
  }
  [[nodiscard]] Value state() const override {
    if (sketch_) {
      return object_value(ObjectKind::hyper_log_log, sketch_->encode());
    }
    Column set(members_.empty() ? Type::int32 : type_);
    for (const Value& member : members_) {
      set.append(member);
    }
    return object_value(encode_set(set));
  }
  [[nodiscard]] Value final_value() const override {
    return Value::int32(
        static_cast<std::int32_t>(sketch_ ? sketch_->estimate() : std::ssize(members_)));
  }
  [[nodiscard]] std::size_t heap_bytes() const override {
    return members_.size() * tree_node_bytes + (sketch_ ? sketch_->byte_size() : 0);
  }

 private:
  static constexpr std::size_t members_max = 100'000;
  static constexpr int log2m = 12;

  HyperLogLog& spill() {
    HyperLogLog& sketch = sketch_ ? *sketch_ : sketch_.emplace(log2m);
    for (const Value& member : members_) {
      sketch.add(member);
    }
    members_.clear();
    return sketch;
  }

  Type type_;
  std::set<Value, ValueOrder> members_;
  std::optional<HyperLogLog> sketch_;
};

class BitmapState final : public GroupState {
 public:
  /// BYTES hold bitmaps that were made earlier.
  Status add(const Column& values, std::size_t slot) override {
    if (element_type(values.type()) == Type::bytes) {
      return unite(values.text(slot));
    }
    members_.insert(java_hash_code(values.element(slot)));
    return {};
  }
  Status merge(const Column& states, std::size_t slot) override {
    return unite(sketch_payload(states, slot, ObjectKind::bitmap));
  }
  [[nodiscard]] Value state() const override {
    return object_value(ObjectKind::bitmap,
                        encode_bitmap(std::vector(members_.begin(), members_.end())));
  }
  [[nodiscard]] Value final_value() const override {
    return Value::int32(static_cast<std::int32_t>(members_.size()));
  }
  [[nodiscard]] std::size_t heap_bytes() const override {
    return members_.size() * tree_node_bytes;
  }

 private:
  Status unite(std::string_view bytes) {
    constexpr std::size_t members_max = std::size_t{1} << 24;
    CUVEE_ASSIGN(const auto others, decode_bitmap(bytes, members_max));
    members_.insert(others.begin(), others.end());
    return {};
  }

  std::set<std::uint32_t> members_;
};

class DigestState final : public GroupState {
 public:
  DigestState(double percent, int compression) : digest_(compression), percent_(percent) {}

  Status add(const Column& values, std::size_t slot) override {
    return values.storage() == Storage::text ? digest_.merge(values.text(slot))
                                             : digest_.add(values.real(slot));
  }
  Status merge(const Column& states, std::size_t slot) override {
    return digest_.merge(sketch_payload(states, slot, ObjectKind::t_digest));
  }
  [[nodiscard]] Value state() const override {
    return object_value(ObjectKind::t_digest, digest_.encode());
  }
  [[nodiscard]] Value final_value() const override {
    return Value::float64(digest_.quantile(percent_ / 100));
  }
  [[nodiscard]] std::size_t heap_bytes() const override { return digest_.byte_size(); }

 private:
  TDigest digest_;
  double percent_;
};

class QuantileState final : public GroupState {
 public:
  QuantileState(double percent, bool empty_is_null)
      : percent_(percent), empty_is_null_(empty_is_null) {}

  Status add(const Column& values, std::size_t slot) override {
    if (values.storage() == Storage::text) {
      return digest_.merge(values.text(slot));
    }
    digest_.add(values.integer(slot));
    return {};
  }
  Status merge(const Column& states, std::size_t slot) override {
    return digest_.merge(sketch_payload(states, slot, ObjectKind::quantile_digest));
  }
  [[nodiscard]] Value state() const override {
    return object_value(ObjectKind::quantile_digest, digest_.encode());
  }
  [[nodiscard]] Value final_value() const override {
    return empty_is_null_ && digest_.empty() ? Value::null(Type::int64)
                                             : Value::int64(digest_.quantile(percent_ / 100));
  }
  [[nodiscard]] std::size_t heap_bytes() const override {
    return digest_.range_count() * tree_node_bytes;
  }

 private:
  QuantileDigest digest_;
  double percent_;
  bool empty_is_null_;
};

/// BYTES hold digests that were made earlier.
QueryResult<Evaluator> digested_operand(const Call& call, Type type) {
  return call.operands[0].type() == Type::bytes ? call.operands[0] : numeric_operand(call, 0, type);
}

QueryResult<Evaluator> hashed_operand(const Call& call) {
  if (call.operands[0].type() == Type::decimal) {
    return unsupported_type(call, Type::decimal);
  }
  return call.operands[0];
}

template <bool IsRaw>
QueryResult<Aggregate> bind_log_log(Call call) {
  CUVEE_ASSIGN(const int log2m,
               bounded_operand(call, 1, HyperLogLog::log2m_min, HyperLogLog::log2m_max,
                               HyperLogLog::default_log2m));
  CUVEE_ASSIGN(Evaluator values, hashed_operand(call));
  return aggregate_of(std::move(values), false, LogLogState(log2m, IsRaw));
}

QueryResult<Aggregate> bind_smart_log_log(Call call) {
  CUVEE_ASSIGN(const Evaluator values, hashed_operand(call));
  return aggregate_of(values, false, SmartLogLogState(element_type(values.type())));
}

QueryResult<Aggregate> bind_bitmap(Call call) {
  CUVEE_ASSIGN(Evaluator values, hashed_operand(call));
  return aggregate_of(std::move(values), false, BitmapState());
}

QueryResult<Aggregate> bind_digest(Call call) {
  CUVEE_ASSIGN(const double percent, percent_operand(call));
  CUVEE_ASSIGN(const int compression, bounded_operand(call, 2, 10, 10'000, /*absent=*/100));
  CUVEE_ASSIGN(Evaluator values, digested_operand(call, Type::float64));
  return aggregate_of(std::move(values), false, DigestState(percent, compression));
}

QueryResult<Aggregate> bind_quantile_digest(Call call) {
  CUVEE_ASSIGN(const double percent, percent_operand(call));
  CUVEE_ASSIGN(Evaluator values, digested_operand(call, Type::int64));
  return aggregate_of(std::move(values), false,
                      QuantileState(percent, call.semantics.null_handling));
}

}  // namespace

std::span<const AggregateFunction> sketch_aggregates() {
  using enum AggregateFunction::Trait;
  constexpr unsigned counting = multi_value | nulls_as_defaults | short_name;
  static constexpr AggregateFunction functions[] = {
      {"distinctCountBitmap", 1, 1, bind_bitmap, counting | gets_mv_suffix,
       "(x) Exact for INT. For other types it counts 32-bit hashes."},
      {"distinctCountHLL", 1, 2, bind_log_log<false>, counting | gets_mv_suffix,
       "(x[, log2m]) log2m is from 1 to 16, and 8 by default in every cluster."},
      {"distinctCountRawHLL", 1, 2, bind_log_log<true>, counting | gets_mv_suffix,
       "(x[, log2m]) The sketch, in hexadecimal."},
      {"distinctCountSmartHLL", 1, 1, bind_smart_log_log, counting, "(x) Exact up to 100,000."},
      {"percentileEst", 2, 2, bind_quantile_digest, multi_value | mv_nulls_as_defaults,
       "(x, percent) A LONG, within 5% of that rank."},
      {"percentileTDigest", 2, 3, bind_digest, multi_value, "(x, percent[, compression])"},
  };
  return functions;
}

}  // namespace cuvee
