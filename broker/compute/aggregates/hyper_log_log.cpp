#include "broker/compute/aggregates/hyper_log_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "broker/base/big_endian.h"
#include "broker/base/containers.h"
#include "broker/compute/cast.h"
#include "broker/compute/murmur.h"

namespace cuvee {
namespace {

constexpr std::size_t registers_a_word = 6;
constexpr std::size_t bits_a_register = 5;

/// The most that Pinot's library allows a stored sketch.
constexpr int stored_log2m_max = 30;

std::size_t word_count(int log2m) { return (std::size_t{1} << log2m) / registers_a_word + 1; }

std::uint32_t sketch_hash(const Value& value) {
  if (storage_of(value.type()) == Storage::text) {
    return murmur_hash(value.as_text(), ~static_cast<std::uint32_t>(value.as_text().size()),
                       MurmurTail::reversed);
  }
  std::int64_t bits = 0;
  if (value.type() == Type::float32) {
    bits = std::bit_cast<std::int32_t>(static_cast<float>(value.as_real()));
  } else {
    bits = value.type() == Type::float64 ? std::bit_cast<std::int64_t>(value.as_real())
                                         : value.as_integer();
  }
  return murmur_hash({reinterpret_cast<const char*>(&bits), sizeof bits}, 0, MurmurTail::reversed);
}

}  // namespace

void HyperLogLog::add(const Value& value) {
  const std::uint32_t hash = sketch_hash(value);
  const int rank = std::countl_zero((hash << log2m_) | (1U << (log2m_ - 1))) + 1;
  std::uint8_t& held = registers_[hash >> (32 - log2m_)];
  held = std::max(held, static_cast<std::uint8_t>(rank));
}

Status HyperLogLog::merge(std::string_view bytes) {
  ByteReader reader(bytes);
  const std::int32_t log2m = reader.int32();
  if (log2m < log2m_min || log2m > stored_log2m_max || reader.count(1) != 4 * word_count(log2m) ||
      reader.rest().size() != 4 * word_count(log2m)) {
    return invalid("a state is not a HyperLogLog");
  }
  if (log2m != log2m_) {
    const auto is_zero = [](auto held) { return held == 0; };
    const bool is_empty = std::ranges::all_of(registers_, is_zero);
    if (std::ranges::all_of(reader.rest(), is_zero) && (!is_empty || log2m == first_log2m_)) {
      return {};
    }
    if (!is_empty) {
      return invalid(fmt::format("HyperLogLogs with log2m {} and {} cannot be merged",
                                 std::min(log2m, log2m_), std::max(log2m, log2m_)));
    }
    log2m_ = log2m;
    registers_.assign(std::size_t{1} << log2m, 0);
  }
  std::uint32_t word = 0;
  for (std::size_t at = 0; at < registers_.size(); ++at, word >>= bits_a_register) {
    word = at % registers_a_word == 0 ? static_cast<std::uint32_t>(reader.int32()) : word;
    registers_[at] = std::max(registers_[at], static_cast<std::uint8_t>(word & 31));
  }
  return {};
}

std::string HyperLogLog::encode() const {
  std::vector<std::int32_t> words(word_count(log2m_));
  for (std::size_t at = 0; at < registers_.size(); ++at) {
    words[at / registers_a_word] |= registers_[at] << (bits_a_register * (at % registers_a_word));
  }
  ByteWriter writer;
  writer.int32(log2m_);
  writer.count(4 * words.size());
  for (const std::int32_t word : words) {
    writer.int32(word);
  }
  return writer.take();
}

std::int64_t HyperLogLog::estimate() const {
  const auto size = static_cast<double>(registers_.size());
  const double sum = total_of(registers_, [](std::uint8_t rank) { return std::ldexp(1, -rank); });
  constexpr double small_biases[] = {0.673, 0.697, 0.709};
  const double bias =
      log2m_ >= 4 && log2m_ <= 6 ? small_biases[log2m_ - 4] : 0.7213 / (1 + 1.079 / size);
  const double raw = bias * size * size / sum;
  const auto zeros = static_cast<double>(std::ranges::count(registers_, 0));
  // With no empty register, counting the empty ones would give infinity.
  return truncate_to_long(
      std::round(raw <= 2.5 * size && zeros > 0 ? size * std::log(size / zeros) : raw));
}

}  // namespace cuvee
