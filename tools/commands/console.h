#pragma once

#include <ostream>
#include <string>
#include <string_view>

namespace cuvee::tools {

inline constexpr int exit_passed = 0;
inline constexpr int exit_failed = 1;   ///< An expectation or an invariant.
inline constexpr int exit_bad_use = 2;  ///< A bad file or call.

/// Where a command speaks.
struct Console {
  std::ostream& out;
  std::ostream& errors;
  bool colour = false;
  std::string program = "cuvee";  ///< As it was called, for commands that a report suggests.

  /// Says what is wrong with the call, and gives the exit status.
  [[nodiscard]] int refuse(std::string_view reason) const {
    errors << "cuvee: " << reason << '\n';
    return exit_bad_use;
  }
};

}  // namespace cuvee::tools
