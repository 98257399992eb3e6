#pragma once

#include <string>
#include <vector>

#include "tools/commands/console.h"

// The commands that act on a running `cuvee up`, through its control API.

namespace cuvee::tools {

/// The arguments of all these commands. Each command reads only the fields that it needs.
struct RemoteArguments {
  std::vector<std::string> words;  ///< The words of a fault.
  bool json = false;

  std::string sql;
  std::string at;
  std::string database;
  std::vector<std::string> options;  ///< Each is KEY=VALUE.
  std::vector<std::string> headers;  ///< Each is "NAME: VALUE".
  std::string user;                  ///< NAME:PASSWORD.

  std::string table;
  std::string file;
  std::string segment;
};

[[nodiscard]] int fault_command(const RemoteArguments& arguments, const Console& console);
[[nodiscard]] int status_command(const RemoteArguments& arguments, const Console& console);
/// Fails if the answer has errors, after printing any rows that it has.
[[nodiscard]] int query_command(const RemoteArguments& arguments, const Console& console);
[[nodiscard]] int load_command(const RemoteArguments& arguments, const Console& console);
[[nodiscard]] int reset_command(const RemoteArguments& arguments, const Console& console);

}  // namespace cuvee::tools
