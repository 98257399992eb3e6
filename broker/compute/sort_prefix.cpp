#include "broker/compute/sort_prefix.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

namespace cuvee {
namespace {

constexpr std::uint64_t prefix_top_bit = std::uint64_t{1} << 63;

std::uint64_t prefix_of_real(double real) {
  const auto bits = std::bit_cast<std::uint64_t>(real);
  if (std::isnan(real)) {
    return UINT64_MAX;
  }
  return std::signbit(real) ? ~bits : bits | prefix_top_bit;
}

std::uint64_t prefix_of_text(std::string_view text) {
  // From here up, bytes are not in the order of UTF-16: see compare_strings.
  constexpr unsigned char unordered_min = 0xEE;
  std::uint64_t prefix = 0;
  int shift = 64;
  for (const unsigned char byte : text.substr(0, sizeof prefix)) {
    shift -= 8;
    prefix |= std::uint64_t{std::min(byte, unordered_min)} << shift;
    if (byte >= unordered_min) {
      break;
    }
  }
  return prefix;
}

}  // namespace

SortPrefixes::SortPrefixes(const Column& column) : column_(column) {
  if (column.storage() != Storage::text) {
    return;
  }
  std::optional<std::string_view> shared;
  for (std::size_t row = 0, rows = column.size(); row < rows && shared != ""; ++row) {
    if (const std::string_view text = column.text(row);
        !column.is_null(row) && !(shared && text.starts_with(*shared))) {
      shared = {text.begin(), std::ranges::mismatch(text, shared.value_or(text)).in1};
    }
  }
  shared_size_ = shared.value_or("").size();
}

std::uint64_t SortPrefixes::of(std::size_t row) const {
  if (column_.storage() == Storage::integer) {
    return static_cast<std::uint64_t>(column_.integer(row)) ^ prefix_top_bit;
  }
  if (column_.storage() == Storage::real) {
    return prefix_of_real(column_.real(row));
  }
  return column_.type() == Type::decimal ? 0
                                         : prefix_of_text(column_.text(row).substr(shared_size_));
}

}  // namespace cuvee
