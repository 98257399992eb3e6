#pragma once

#include <fmt/format.h>

#include "broker/base/result.h"

namespace cuvee {

/// Passes a value on. A failure becomes an invalid one, whose message begins with the formatted
/// `prefix`: the key, file or line that the caller knows and the callee did not.
template <class T, class... Arguments>
Result<T> prefixed(Result<T> result, fmt::format_string<Arguments...> prefix,
                   Arguments&&... arguments) {
  if (result) {
    return result;
  }
  return invalid(fmt::format(prefix, std::forward<Arguments>(arguments)...) +
                 result.error().message);
}

}  // namespace cuvee
