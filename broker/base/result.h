#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "broker/base/assert.h"

namespace cuvee {

enum class Failure {
  invalid,  ///< Bad input or a bad call; the message says what and where.
  cancelled,
  timed_out,
  refused,
  closed,  ///< The peer ended the stream in good order.
  reset,
  too_large,
};

struct Error {
  Failure kind = Failure::invalid;
  std::string message;
};

[[nodiscard]] inline Error invalid(std::string message) {
  return {Failure::invalid, std::move(message)};
}

/// A value, or the reason why there is none. Both convert to it, so `return value;` and
/// `return error;` work.
template <class T, class E = Error>
class [[nodiscard]] Result {
 public:
  template <class From = T>
    requires(std::convertible_to<From, T> && !std::same_as<std::remove_cvref_t<From>, E> &&
             !std::same_as<std::remove_cvref_t<From>, Result>)
  Result(From&& value) : state_(std::in_place_index<0>, std::forward<From>(value)) {}
  Result(E error) : state_(std::in_place_index<1>, std::move(error)) {}

  [[nodiscard]] bool has_value() const { return state_.index() == 0; }
  explicit operator bool() const { return has_value(); }

  T& operator*() & { return *operator->(); }
  const T& operator*() const& { return *operator->(); }
  T&& operator*() && { return std::move(*operator->()); }
  T* operator->() { return const_cast<T*>(std::as_const(*this).operator->()); }
  const T* operator->() const {
    CUVEE_ASSERT(has_value(), "a result is checked before its value is used");
    return std::get_if<0>(&state_);
  }

  [[nodiscard]] const E& error() const {
    CUVEE_ASSERT(!has_value(), "only a failed result is asked for its error");
    return *std::get_if<1>(&state_);
  }

 private:
  std::variant<T, E> state_;
};

/// A result without a value. `return {};` is success.
template <class E>
class [[nodiscard]] Result<void, E> {
 public:
  Result() = default;
  Result(E error) : error_(std::move(error)) {}

  [[nodiscard]] bool has_value() const { return !error_.has_value(); }
  explicit operator bool() const { return has_value(); }
  void operator*() const {}

  [[nodiscard]] const E& error() const {
    CUVEE_ASSERT(!has_value(), "only a failed result is asked for its error");
    return *error_;
  }

 private:
  std::optional<E> error_;
};

using Status = Result<void>;

}  // namespace cuvee

#define CUVEE_JOIN_TOKENS(left, right) left##right
#define CUVEE_NAME_ON_LINE(line) CUVEE_JOIN_TOKENS(result_on_line_, line)
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define CUVEE_UNWRAP(leave, target, ...)             \
  auto CUVEE_NAME_ON_LINE(__LINE__) = (__VA_ARGS__); \
  if (!CUVEE_NAME_ON_LINE(__LINE__)) {               \
    leave CUVEE_NAME_ON_LINE(__LINE__).error();      \
  }                                                  \
  target = *std::move(CUVEE_NAME_ON_LINE(__LINE__))
// NOLINTEND(bugprone-macro-parentheses)

/// Returns the error of a failed result: CUVEE_TRY(check(name));
#define CUVEE_TRY(...)                      \
  if (auto tried = (__VA_ARGS__); !tried) { \
    return tried.error();                   \
  }
#define CUVEE_CO_TRY(...)                   \
  if (auto tried = (__VA_ARGS__); !tried) { \
    co_return tried.error();                \
  }
/// Returns the error of a failed result, and otherwise assigns its value: CUVEE_ASSIGN(const int
/// port, parse_port(text));
#define CUVEE_ASSIGN(target, ...) CUVEE_UNWRAP(return, target, __VA_ARGS__)
#define CUVEE_CO_ASSIGN(target, ...) CUVEE_UNWRAP(co_return, target, __VA_ARGS__)
