#include "broker/compute/aggregates/quantile_digest.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <vector>

#include "broker/base/big_endian.h"

namespace cuvee {
namespace {

constexpr double rank_error_max = 0.05;
constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;
constexpr int range_level_max = 64;
constexpr std::size_t range_bytes = 18;

using WeighedRange = std::pair<QuantileDigest::Range, double>;

QuantileDigest::Range range_around(std::uint64_t bits, int level) {
  return {level == 0 ? bits : bits | ~std::uint64_t{0} >> (range_level_max - level), level};
}

struct RangeNode {
  WeighedRange own;
  /// For each half of the range, the place of the node that spans what is counted in it, or -1.
  std::ptrdiff_t halves[2] = {-1, -1};
};

/// Appends the tree of sorted ranges, each node after those below it, and gives its root's place.
std::ptrdiff_t append_range_tree(std::span<const WeighedRange> ranges,
                                 std::vector<RangeNode>& tree) {
  if (ranges.empty()) {
    return -1;
  }
  const auto [last, last_level] = ranges.back().first;
  const int level =
      std::max(last_level, static_cast<int>(std::bit_width(ranges.front().first.last ^ last)));
  RangeNode root{{range_around(last, level), 0}};
  if (level == last_level) {
    root.own = ranges.back();
    ranges = ranges.first(ranges.size() - 1);
  }
  const auto upper = std::ranges::partition_point(ranges, [&](const WeighedRange& range) {
    return (range.first.last >> (level - 1) & 1) == 0;
  });
  root.halves[0] = append_range_tree({ranges.begin(), upper}, tree);
  root.halves[1] = append_range_tree({upper, ranges.end()}, tree);
  tree.push_back(root);
  return std::ssize(tree) - 1;
}

std::vector<RangeNode> range_tree_of(const std::map<QuantileDigest::Range, double>& weights) {
  std::vector<RangeNode> tree;
  append_range_tree(std::vector<WeighedRange>(weights.begin(), weights.end()), tree);
  return tree;
}

}  // namespace

std::size_t QuantileDigest::resolution() const {
  const auto bits = std::bit_width(static_cast<std::uint64_t>(least_ ^ most_));
  return static_cast<std::size_t>(static_cast<double>(bits + 1) / rank_error_max);
}

void QuantileDigest::add(std::int64_t value) {
  if (2 * weights_.size() > std::max(9 * resolution(), 3 * compressed_size_)) {
    compress();
  }
  ++weights_[{static_cast<std::uint64_t>(value) ^ sign_bit}];
  ++total_weight_;
  least_ = std::min(least_, value);
  most_ = std::max(most_, value);
}

void QuantileDigest::compress() {
  const double light = std::floor(total_weight_ / static_cast<double>(resolution()));
  std::vector<RangeNode> tree = range_tree_of(weights_);
  for (RangeNode& node : tree) {
    double family = node.own.second;
    for (const std::ptrdiff_t half : node.halves) {
      family += half < 0 ? 0 : tree[half].own.second;
    }
    for (const std::ptrdiff_t half : node.halves) {
      if (half >= 0 && family < light) {
        node.own.second += std::exchange(tree[half].own.second, 0);
      }
    }
  }
  weights_.clear();
  for (const RangeNode& node : tree) {
    if (node.own.second > 0) {
      weights_.insert(weights_.end(), node.own);
    }
  }
  compressed_size_ = weights_.size();
}

Status QuantileDigest::merge(std::string_view bytes) {
  const bool was_empty = empty();
  ByteReader reader(bytes);
  reader.float64();  // The sender's bound on the error.
  if (reader.float64() != 0) {
    reader.fail();  // A digest whose counts decay with time is not supported.
  }
  reader.int64();  // The time from which the counts would decay.
  least_ = std::min(least_, reader.int64());
  most_ = std::max(most_, reader.int64());
  const std::size_t count = reader.count(range_bytes);
  for (std::size_t left = count; left > 0 && reader.ok(); --left) {
    reader.int8();  // Which halves the node has; the ranges tell that too.
    const int level = reader.int8();
    const auto bits = static_cast<std::uint64_t>(reader.int64());
    const double weight = reader.float64();
    if (level > range_level_max || !std::isfinite(total_weight_ + weight) || weight < 0) {
      reader.fail();
    } else if (weight > 0) {
      weights_[range_around(bits, level)] += weight;
      total_weight_ += weight;
    }
  }
  if (!reader.done()) {
    return invalid("a state is not a quantile digest");
  }
  if (!was_empty && count > 0) {
    compress();
  }
  return {};
}

std::string QuantileDigest::encode() const {
  const std::vector<RangeNode> tree = range_tree_of(weights_);
  ByteWriter writer;
  writer.float64(rank_error_max);
  writer.float64(0);
  writer.int64(0);
  writer.int64(least_);
  writer.int64(most_);
  writer.count(tree.size());
  for (const auto& [own, halves] : tree) {
    writer.int8((halves[0] < 0 ? 0 : 1) | (halves[1] < 0 ? 0 : 2));
    writer.int8(static_cast<std::uint8_t>(own.first.level));
    writer.int64(static_cast<std::int64_t>(own.first.last));
    writer.float64(own.second);
  }
  return writer.take();
}

std::int64_t QuantileDigest::quantile(double share) const {
  double below = 0;
  for (const auto& [range, weight] : weights_) {
    below += weight;
    if (below > share * total_weight_) {
      return std::min(static_cast<std::int64_t>(range.last ^ sign_bit), most_);
    }
  }
  return most_;
}

}  // namespace cuvee
