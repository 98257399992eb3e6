#include "broker/compute/aggregates/t_digest.h"

#include <algorithm>
#include <numbers>
#include <utility>

#include "broker/base/big_endian.h"

namespace cuvee {
namespace {

constexpr std::int32_t verbose_digest_encoding = 1;

}  // namespace

Status TDigest::add(double value, double weight) {
  if (std::isnan(value) || !std::isfinite(weight) || weight <= 0) {
    return invalid("a t-digest takes no NaN, and only positive weights");
  }
  if (static_cast<double>(centroids_.size()) >= 7 * compression_) {
    centroids_ = compressed();
  }
  centroids_.push_back({value, weight});
  total_weight_ += weight;
  least_ = std::min(least_, value);
  most_ = std::max(most_, value);
  return {};
}

std::vector<TDigest::Centroid> TDigest::compressed() const {
  std::vector<Centroid> sorted = centroids_;
  std::ranges::sort(sorted, {},
                    [](const Centroid& one) { return std::pair(one.mean, one.weight); });
  std::vector<Centroid> kept;
  double before = 0;  // The weight below the last one kept.
  for (const Centroid& next : sorted) {
    if (!kept.empty()) {
      Centroid& last = kept.back();
      const double weight = last.weight + next.weight;
      const double size = weight * compression_ / (std::numbers::pi * total_weight_);
      const auto fits_at = [&](double rank) {
        return size * size <= rank / total_weight_ * (1 - rank / total_weight_);
      };
      const bool has_mean = last.mean == next.mean || std::isfinite(next.mean - last.mean);
      if (has_mean && fits_at(before) && fits_at(before + weight)) {
        last.mean += last.mean == next.mean ? 0 : (next.mean - last.mean) * next.weight / weight;
        last.weight = weight;
        continue;
      }
      before += last.weight;
    }
    kept.push_back(next);
  }
  return kept;
}

Status TDigest::merge(std::string_view bytes) {
  ByteReader reader(bytes);
  if (reader.int32() != verbose_digest_encoding) {
    reader.fail();
  }
  least_ = std::min(least_, reader.float64());
  most_ = std::max(most_, reader.float64());
  reader.float64();  // The sender's compression.
  for (std::size_t left = reader.count(2 * sizeof(double)); left > 0; --left) {
    const double weight = reader.float64();
    CUVEE_TRY(add(reader.float64(), weight));
  }
  return reader.done() ? Status() : invalid("a state is not a t-digest");
}

std::string TDigest::encode() const {
  const std::vector<Centroid> centroids = compressed();
  ByteWriter writer;
  writer.int32(verbose_digest_encoding);
  for (const double number : {least_, most_, compression_}) {
    writer.float64(number);
  }
  writer.count(centroids.size());
  for (const Centroid& centroid : centroids) {
    writer.float64(centroid.weight);
    writer.float64(centroid.mean);
  }
  return writer.take();
}

double TDigest::quantile(double share) const {
  const double wanted = share * total_weight_;
  // Each mean stands at the middle of its weight, and straight lines join them.
  Centroid below{least_, 0};
  double rank = 0;
  for (const Centroid& above : compressed()) {
    const double gap = (below.weight + above.weight) / 2;
    if (rank + gap > wanted) {
      const double between = std::lerp(below.mean, above.mean, (wanted - rank) / gap);
      return std::isnan(between) ? below.mean : between;
    }
    rank += gap;
    below = above;
  }
  return centroids_.empty() ? NAN : most_;
}

}  // namespace cuvee
