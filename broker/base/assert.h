#pragma once

#include <string_view>

namespace cuvee {

[[noreturn]] void assertion_failed(std::string_view condition, std::string_view claim,
                                   std::string_view file, int line);

}  // namespace cuvee

/// Stops the process if the condition is false, in every build. It is for bugs: no input may reach
/// a failing assertion.
#define CUVEE_ASSERT(condition, claim) \
  ((condition) ? void() : ::cuvee::assertion_failed(#condition, claim, __FILE_NAME__, __LINE__))
