#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

namespace cuvee {

/// Copies `text` to `place`, and returns the end of the copy. Most cells are so short that a call
/// to memcpy would cost more than the two overlapping moves that cover them.
inline char* copy_text(std::string_view text, char* place) {
  constexpr std::size_t word = 8;
  const std::size_t size = text.size();
  if (size >= word && size <= 2 * word) {
    std::memcpy(place, text.begin(), word);
    std::memcpy(place + size - word, text.end() - word, word);
    return place + size;
  }
  return std::copy_n(text.begin(), size, place);
}

/// Builds a string from many small writes, each of which costs a comparison and a store.
class OutputBuffer {
 public:
  /// Returns where the next `size` bytes may be written. They are not part of the output until
  /// keep().
  [[nodiscard]] char* room(std::size_t size) {
    if (bytes_.size() - size_ < size) [[unlikely]] {
      grow(size);
    }
    return bytes_.data() + size_;
  }
  /// Keeps what was written into the last room(), up to `end`.
  void keep(const char* end) { size_ = static_cast<std::size_t>(end - bytes_.data()); }

  void append(char byte) { keep(std::fill_n(room(1), 1, byte)); }
  void append(std::string_view bytes) { keep(copy_text(bytes, room(bytes.size()))); }

  void reserve(std::size_t size) { bytes_.reserve(size); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view view() const { return {bytes_.data(), size_}; }
  [[nodiscard]] std::string take() {
    bytes_.resize(std::exchange(size_, 0));
    return std::exchange(bytes_, {});
  }

 private:
  /// A std::string zeroes the bytes that it gains, so its size is kept only a little ahead of the
  /// writes.
  [[gnu::noinline]] void grow(std::size_t size) {
    constexpr std::size_t lead_max = 4096;
    bytes_.reserve(std::max<std::size_t>(size_ + size, 64));
    bytes_.resize(std::min(bytes_.capacity(), size_ + size + lead_max));
  }

  std::string bytes_;
  std::size_t size_ = 0;
};

}  // namespace cuvee
