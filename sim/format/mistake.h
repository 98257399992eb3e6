#pragma once

#include <string>

#include "broker/base/result.h"

namespace cuvee::sim {

/// A place in a file, for reports. It is empty for a scenario that was made in memory.
struct Place {
  std::string file;
  int line = 0;  ///< Lines and columns count from 1; 0 is unknown.
  int column = 0;
  std::string source;  ///< The text there: whole lines from `line` on, credentials masked.
};

/// What is wrong with a file, and where.
struct Mistake {
  Place place;
  std::string message;
};

template <class T = void>
using Read = Result<T, Mistake>;

/// Writes "file:line:column: message".
[[nodiscard]] std::string to_string(const Mistake& mistake);

}  // namespace cuvee::sim
