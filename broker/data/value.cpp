#include "broker/data/value.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace cuvee {

namespace {

template <class T>
int order_of(const T& left, const T& right) {
  return left < right ? -1 : (right < left ? 1 : 0);
}

template <class T>
const T& value_content(const auto& content) {
  const T* held = std::get_if<T>(&content);
  CUVEE_ASSERT(held != nullptr, "a value is read by its own storage, and only if it is not null");
  return *held;
}

bool counts_as_number(Type type) {
  return !is_array(type) && (type == Type::decimal || storage_of(type) != Storage::text);
}

/// Compares numbers of different types exactly, which a comparison of doubles does not do past
/// 2^53.
int compare_mixed_numbers(const Value& left, const Value& right) {
  const auto exact = [](const Value& value) -> Result<Decimal> {
    if (value.type() == Type::decimal) {
      return value.as_decimal();
    }
    if (storage_of(value.type()) == Storage::integer) {
      return Decimal(value.as_integer());
    }
    const double real = value.as_real();
    return real == std::trunc(real) && std::abs(real) < 0x1p63
               ? Decimal(static_cast<std::int64_t>(real))
               : Decimal::from_double(real);
  };
  const Result<Decimal> first = exact(left);
  const Result<Decimal> second = exact(right);
  return first && second ? order_of(*first, *second)
                         : compare_reals(first ? 0 : left.as_real(), second ? 0 : right.as_real());
}

int compare_arrays(const std::vector<Value>& left, const std::vector<Value>& right) {
  for (std::size_t index = 0; index < left.size() && index < right.size(); ++index) {
    if (const int order = compare(left[index], right[index]); order != 0) {
      return order;
    }
  }
  return order_of(left.size(), right.size());
}

}  // namespace

std::int64_t Value::as_integer() const { return value_content<std::int64_t>(content_); }

double Value::as_real() const { return value_content<double>(content_); }

const std::string& Value::as_text() const { return value_content<std::string>(content_); }

const std::vector<Value>& Value::elements() const {
  return value_content<std::vector<Value>>(content_);
}

Decimal Value::as_decimal() const { return *Decimal::parse(as_text()); }

double Value::to_double() const {
  if (type_ == Type::decimal) {
    return as_decimal().to_double();
  }
  return storage_of(type_) == Storage::real ? as_real() : static_cast<double>(as_integer());
}

bool Value::operator==(const Value& other) const {
  return type_ == other.type_ && compare(*this, other) == 0;
}

int compare_reals(double left, double right) {
  if (left < right) {
    return -1;
  }
  if (left > right) {
    return 1;
  }
  return left == right ? order_of(std::signbit(right), std::signbit(left))
                       : order_of(std::isnan(left), std::isnan(right));
}

int compare_strings(std::string_view left, std::string_view right) {
  constexpr std::size_t word = 8;
  while (std::min(left.size(), right.size()) >= word &&
         std::memcmp(left.data(), right.data(), word) == 0) {
    left.remove_prefix(word);
    right.remove_prefix(word);
  }
  const auto [first, second] = std::mismatch(left.begin(), left.end(), right.begin(), right.end());
  if (first == left.end() || second == right.end()) {
    return order_of(left.size(), right.size());
  }
  // U+E000 to U+FFFF begin with one of these two bytes, and in UTF-16 they sort after all surrogate
  // pairs.
  const auto rank = [](unsigned char byte) {
    return byte == 0xEE || byte == 0xEF ? byte + 0x100 : byte;
  };
  return order_of(rank(*first), rank(*second));
}

int compare_texts(Type type, std::string_view left, std::string_view right) {
  if (type == Type::string || type == Type::json) {
    return compare_strings(left, right);
  }
  if (type == Type::decimal && left != right) {
    return order_of(*Decimal::parse(left), *Decimal::parse(right));
  }
  return order_of(left.compare(right), 0);
}

int compare(const Value& left, const Value& right) {
  if (left.is_null() || right.is_null()) {
    return order_of(left.is_null(), right.is_null());
  }
  if (is_array(left.type()) && is_array(right.type())) {
    return compare_arrays(left.elements(), right.elements());
  }
  const Storage storage = storage_of(left.type());
  if (counts_as_number(left.type()) && counts_as_number(right.type())) {
    if (storage != storage_of(right.type()) || storage == Storage::text) {
      return compare_mixed_numbers(left, right);
    }
    return storage == Storage::integer ? order_of(left.as_integer(), right.as_integer())
                                       : compare_reals(left.as_real(), right.as_real());
  }
  const auto is_text = [](Type type) { return !is_array(type) && !counts_as_number(type); };
  return is_text(left.type()) && is_text(right.type())
             ? compare_texts(left.type(), left.as_text(), right.as_text())
             : order_of(left.type(), right.type());
}

}  // namespace cuvee
