#pragma once

#include <ostream>
#include <string>
#include <string_view>

namespace cuvee::tools {

inline constexpr int exit_passed = 0;
inline constexpr int exit_failed = 1;   ///< An expectation or an invariant failed.
inline constexpr int exit_bad_use = 2;  ///< A file or the command line is wrong.

/// The streams to which a command writes.
struct Console {
  std::ostream& out;
  std::ostream& errors;
  bool colour = false;
  /// The program's name as it was called, for the commands that a report suggests.
  std::string program = "cuvee";

  /// Says what is wrong with the call, and gives the exit status.
  [[nodiscard]] int refuse(std::string_view reason) const {
    errors << "cuvee: " << reason << '\n';
    return exit_bad_use;
  }
};

}  // namespace cuvee::tools
