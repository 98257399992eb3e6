#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tools/commands/console.h"

namespace cuvee::tools {

struct ExploreArguments {
  std::string file;  ///< If empty, federations are generated too.
  std::optional<std::uint64_t> runs;
  std::string time;
  std::uint64_t seed = 0;
  std::optional<unsigned> jobs;
  std::string shard = "0/1";
  std::size_t failures = 20;
  std::string out = "cuvee-failures";
  bool json = false;
};

/// `cuvee explore`.
[[nodiscard]] int explore_command(const ExploreArguments& arguments, const Console& console);

}  // namespace cuvee::tools
