#include "tools/commands/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <functional>
#include <memory>

#include "tools/commands/run.h"

// The only file that includes CLI11, which is slow to compile. A command is a struct of arguments
// and a function in a file of its own, and a declaration here.

namespace cuvee::tools {
namespace {

using Command = std::function<int(const Console&)>;

/// CLI11 would wrap a negative number round.
std::string check_not_negative(const std::string& text) {
  return text.starts_with('-') ? "it cannot be negative" : "";
}

void declare_run(CLI::App& program, Command& chosen) {
  auto arguments = std::make_shared<RunArguments>();
  CLI::App& run = *program.add_subcommand("run", "Run scenario files in simulation");
  run.add_option("PATH", arguments->paths, "Scenario files, and folders of them")->required();
  run.add_option("--seed", arguments->seed, "The seed, or the first of them; else each file's own")
      ->type_name("N")
      ->check(check_not_negative);
  run.add_option("--seeds", arguments->seeds, "Run each file on this many seeds, on all cores")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000'000).description(""));
  run.add_option("--trace", arguments->trace, "Write every event, as JSON Lines")
      ->type_name("FILE");
  run.add_option("--junit", arguments->junit, "Write a JUnit report")->type_name("FILE");
  run.footer(
      "Exit status: 0 passed; 1 an expectation or an invariant failed; 2 a bad file or call.");
  run.callback([&chosen, arguments] { chosen = std::bind_front(run_command, *arguments); });
}

}  // namespace

int run_command_line(const std::vector<std::string>& words, Console console) {
  CLI::App program("A federating broker for Apache Pinot, with fake clusters and a simulator",
                   "cuvee");
  program.set_version_flag("--version", "cuvee " CUVEE_VERSION);
  program.require_subcommand(0, 1);
  Command chosen;
  declare_run(program, chosen);
  try {
    if (!words.empty()) {
      console.program = words.front();
      program.parse(std::vector(words.rbegin(), words.rend() - 1));
    }
  } catch (const CLI::ParseError& error) {
    return program.exit(error, console.out, console.errors) == 0 ? exit_passed : exit_bad_use;
  }
  if (!chosen) {
    console.errors << program.help();
    return exit_bad_use;
  }
  return chosen(console);
}

}  // namespace cuvee::tools
