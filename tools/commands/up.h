#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/commands/console.h"

namespace cuvee::tools {

struct UpArguments {
  std::optional<std::string> file;
  std::vector<std::string> command;
  std::optional<std::uint16_t> port;
  std::string host;  ///< Empty for loopback.
  std::string advertise;
  bool json = false;
  std::optional<std::string> allow_origin;
  bool verbose = false;
};

/// `cuvee up`.
[[nodiscard]] int up_command(const UpArguments& arguments, const Console& console);

}  // namespace cuvee::tools
