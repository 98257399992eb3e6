#include "tools/commands/init.h"

#include <fmt/core.h>

#include <filesystem>

#include "sim/scenario/draft_file.h"

namespace cuvee::tools {
namespace {

constexpr std::string_view starter_scenario =
#include "embedded/starter.yaml.inc"
    ;
constexpr std::string_view scenario_schema =
#include "embedded/cuvee.schema.json.inc"
    ;

Status write_starter(const std::filesystem::path& path) {
  if (path.extension() != ".yaml" && path.extension() != ".yml") {
    return invalid(
        fmt::format("'{}' is not a scenario's name, such as scenario.yaml", path.string()));
  }
  std::error_code missing;
  if (exists(symlink_status(path, missing))) {
    return invalid(fmt::format("'{}' exists; give another name", path.string()));
  }
  CUVEE_TRY(write_whole_file(path, starter_scenario));
  const std::filesystem::path schema = path.parent_path() / "cuvee.schema.json";
  return exists(symlink_status(schema, missing)) ? Status()
                                                 : write_whole_file(schema, scenario_schema);
}

}  // namespace

int init_command(const std::string& path, const Console& console) {
  if (const Status written = write_starter(path); !written) {
    return console.refuse(written.error().message);
  }
  console.out << fmt::format("Wrote {0}. To run it: {1} run {0}\n", path, console.program);
  return exit_passed;
}

int schema_command(const Console& console) {
  console.out << scenario_schema;
  return exit_passed;
}

}  // namespace cuvee::tools
