#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "broker/base/output_buffer.h"

namespace cuvee {

/// Writes numbers as Java's DataOutput does.
class ByteWriter {
 public:
  void int8(std::uint8_t value) { bytes_.append(static_cast<char>(value)); }
  void int32(std::int32_t value) { put(__builtin_bswap32(static_cast<std::uint32_t>(value))); }
  void int64(std::int64_t value) { put(__builtin_bswap64(static_cast<std::uint64_t>(value))); }
  void float32(float value) { int32(std::bit_cast<std::int32_t>(value)); }
  void float64(double value) { int64(std::bit_cast<std::int64_t>(value)); }
  /// Writes a length, a count or an offset in 32 bits.
  void count(std::size_t value) { int32(static_cast<std::int32_t>(value)); }
  void raw(std::string_view bytes) { bytes_.append(bytes); }
  /// Writes the text's length, and then its bytes.
  void text(std::string_view value) {
    count(value.size());
    raw(value);
  }

  void reserve(std::size_t size) { bytes_.reserve(size); }
  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  [[nodiscard]] std::string_view view() const { return bytes_.view(); }
  [[nodiscard]] std::string take() { return bytes_.take(); }

 private:
  static_assert(std::endian::native == std::endian::little);

  template <class Word>
  void put(Word word) {
    bytes_.append({reinterpret_cast<const char*>(&word), sizeof word});
  }

  OutputBuffer bytes_;
};

/// Reads what ByteWriter writes. A read past the end gives zero or empty text and makes ok() false
/// for good, so one check at the end is enough.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::uint8_t int8() { return get<std::uint8_t>(); }
  std::int32_t int32() {
    return static_cast<std::int32_t>(__builtin_bswap32(get<std::uint32_t>()));
  }
  std::int64_t int64() {
    return static_cast<std::int64_t>(__builtin_bswap64(get<std::uint64_t>()));
  }
  float float32() { return std::bit_cast<float>(int32()); }
  double float64() { return std::bit_cast<double>(int64()); }
  /// Reads a count of items of at least `item_size` bytes each. Fails if the remaining bytes cannot
  /// hold that many.
  std::size_t count(std::size_t item_size) {
    const std::int32_t value = int32();
    if (value < 0 || static_cast<std::size_t>(value) * item_size > rest_.size()) {
      fail();
      return 0;
    }
    return static_cast<std::size_t>(value);
  }
  std::string_view raw(std::size_t size) {
    if (size > rest_.size()) {
      fail();
      return {};
    }
    const std::string_view bytes(rest_.begin(), size);
    rest_.remove_prefix(size);
    return bytes;
  }
  std::string_view text() { return raw(count(1)); }

  void fail() {
    ok_ = false;
    rest_ = {};
  }
  [[nodiscard]] bool ok() const { return ok_; }
  /// Whether every read succeeded and no byte is left.
  [[nodiscard]] bool done() const { return ok_ && rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  template <class Word>
  Word get() {
    Word word = 0;
    if (const std::string_view bytes = raw(sizeof word); !bytes.empty()) {
      std::memcpy(&word, bytes.begin(), sizeof word);
    }
    return word;
  }

  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace cuvee
