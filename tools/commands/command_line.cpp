#include "tools/commands/command_line.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <functional>
#include <memory>

#include "sim/faults/grammar.h"
#include "sim/faults/words.h"
#include "tools/commands/explore.h"
#include "tools/commands/init.h"
#include "tools/commands/remote.h"
#include "tools/commands/run.h"
#include "tools/commands/up.h"
#include "tools/commands/whatif.h"

// The only file that includes CLI11, which is slow to compile. A command is a struct of arguments
// and a function in a file of its own, and a declaration here.

namespace cuvee::tools {
namespace {

using Command = std::function<int(const Console&)>;

/// CLI11 would read 010 as eight, and take a negative or too large number for another.
CLI::Validator whole_number(std::uint64_t low = 0, std::uint64_t high = UINT64_MAX) {
  const auto respell = [low, high](std::string& text) {
    std::uint64_t number = 0;
    if (!absl::SimpleAtoi(text, &number) || number < low || number > high) {
      return fmt::format("'{}' is not a whole number from {} to {}", text, low, high);
    }
    text = std::to_string(number);
    return std::string();
  };
  return {respell, ""};
}

void declare_writing_commands(CLI::App& program, Command& chosen) {
  auto path = std::make_shared<std::string>("scenario.yaml");
  program.add_subcommand("init", "Write a scenario to start from")
      ->footer(
          "It also writes cuvee.schema.json, by which editors complete the keys, and never\n"
          "writes over a file.\nExample: cuvee init outage.yaml")
      ->callback([&chosen, path] { chosen = std::bind_front(init_command, *path); })
      ->add_option("FILE", *path, "Its name; else scenario.yaml");
  program.add_subcommand("schema", "Print the JSON Schema of scenario files")
      ->footer("Example: cuvee schema > cuvee.schema.json")
      ->callback([&chosen] { chosen = schema_command; });
}

void declare_run(CLI::App& program, Command& chosen) {
  auto arguments = std::make_shared<RunArguments>();
  CLI::App& run = *program.add_subcommand("run", "Run scenario files, in simulation or live");
  run.add_option("PATH", arguments->paths, "Scenario files, and folders of them")->required();
  run.add_option("--seed", arguments->seed, "The seed, or the first of them; else each file's own")
      ->type_name("N")
      ->transform(whole_number());
  run.add_option("--seeds", arguments->seeds, "Run each file on this many seeds, on all cores")
      ->type_name("N")
      ->transform(whole_number(1, 1'000'000'000));
  run.add_flag("--live", arguments->live, "Run on real sockets and in real time, side by side");
  run.add_flag("--update", arguments->update,
               "First write the answers into each file's expectations, keeping its comments");
  run.add_option("--trace", arguments->trace, "Write every event, as JSON Lines")
      ->type_name("FILE");
  run.add_option("--junit", arguments->junit, "Write a JUnit report")->type_name("FILE");
  run.add_option("--report", arguments->report, "Write a page that pictures each file's run")
      ->type_name("FILE");
  run.footer(
      "Example: cuvee run scenarios --seeds 100\n"
      "Exit status: 0 passed; 1 an expectation or an invariant failed; 2 a bad file or call.");
  run.callback([&chosen, arguments] { chosen = std::bind_front(run_command, *arguments); });
}

/// `command` holds the words that followed `--`.
void declare_up(CLI::App& program, Command& chosen, std::vector<std::string> command) {
  auto arguments = std::make_shared<UpArguments>(UpArguments{.command = std::move(command)});
  CLI::App& up = *program.add_subcommand("up", "Serve a federation of fake clusters on real ports");
  up.add_option("FILE", arguments->file, "A scenario file; else a sample of three regions");
  up.add_option("--port", arguments->port, "The control port (7099); 0 picks every port freely")
      ->type_name("N")
      ->transform(whole_number(0, UINT16_MAX));
  up.add_flag("--json", arguments->json,
              "Print the addresses as JSON; with --port 0, end when the input closes");
  up.add_option("--host", arguments->host, "Listen here instead of on 127.0.0.1")
      ->type_name("ADDRESS");
  up.add_option("--advertise", arguments->advertise, "The host by which clients reach the nodes")
      ->type_name("NAME");
  up.add_option("--allow-origin", arguments->allow_origin,
                "Let the web page there, such as Swagger UI, call every endpoint")
      ->type_name("ORIGIN");
  up.add_flag("--verbose", arguments->verbose, "Print the nodes' logs");
  up.footer(
      "cuvee up [FILE] -- COMMAND picks free ports, runs the command with their addresses in\n"
      "CUVEE_BROKER_URL, CUVEE_CONTROLLER_URL, CUVEE_ZK and CUVEE_CONTROL_URL, and exits as it "
      "does.\nExample: cuvee up pinot.yaml -- pytest");
  up.callback([&chosen, arguments] { chosen = std::bind_front(up_command, *arguments); });
}

void declare_remote_commands(CLI::App& program, Command& chosen) {
  auto arguments = std::make_shared<RemoteArguments>();
  const auto declare = [&](const char* name, const char* purpose, auto* command,
                           const std::string& help) {
    return program.add_subcommand(name, purpose)
        ->footer("It acts on the `cuvee up` at CUVEE_CONTROL_URL, or else on port 7099.\n" + help)
        ->callback(
            [&chosen, arguments, command] { chosen = std::bind_front(command, *arguments); });
  };
  std::vector<std::string_view> forms(sim::fault_grammars.size());
  std::ranges::transform(sim::fault_grammars, forms.begin(), &sim::FaultGrammar::usage);
  CLI::App& fault = *declare(
      "fault", "Begin or heal a fault", fault_command,
      fmt::format(
          "A and B are nodes or groups: west/server1, west/servers, west/zk, west, client.\n"
          "  {}\n"
          "A fault may end in `for 10s`; slow, fail and garble also take `times 2` and `table T`.\n"
          "Example: cuvee fault partition east west for 40s",
          fmt::join(forms, "\n  ")));
  fault.add_option("TEXT", arguments->words, "Such as: crash west/server1 for 10s")->required();

  CLI::App& status = *declare("status", "Show the nodes and the faults in force", status_command,
                              "Example: cuvee status --json");
  status.add_flag("--json", arguments->json, "Print it as JSON");

  CLI::App& query = *declare(
      "query", "Send a query and print its rows", query_command,
      "Exit status: 0 a whole answer; 1 errors or a partial one; 2 a bad call.\n"
      "Example: cuvee query --option enableMultiClusterRouting=true 'SELECT * FROM sales'");
  query.add_option("SQL", arguments->sql, "The query")->required();
  query.add_option("--at", arguments->at, "A broker or a controller")->type_name("NODE");
  query.add_option("--database", arguments->database, "The Database header")->type_name("NAME");
  query.add_option("--option", arguments->options, "A query option; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  query.add_option("-H,--header", arguments->headers, "An HTTP header; may be repeated")
      ->type_name("'NAME: VALUE'")
      ->allow_extra_args(false);
  query.add_option("-u,--user", arguments->user, "For HTTP basic authentication")
      ->type_name("NAME:PASSWORD")
      ->envname("CUVEE_USER");
  query.add_flag("--json", arguments->json, "Print the whole response");

  CLI::App& load = *declare("load", "Add a file's rows to a table, as a segment", load_command,
                            "Example: cuvee load east/sales_east more.csv");
  load.add_option("TABLE", arguments->table, "[CLUSTER/]TABLE")->required();
  load.add_option("FILE", arguments->file, "CSV, JSON or JSON Lines, gzipped or not")->required();
  load.add_option("--segment", arguments->segment, "Its name; an existing one is refreshed")
      ->type_name("NAME");

  declare("reset", "End all faults and return to the file's data", reset_command,
          "The ports stay the same.\nExample: cuvee reset");
}

void declare_explore(CLI::App& program, Command& chosen) {
  auto arguments = std::make_shared<ExploreArguments>();
  CLI::App& explore = *program.add_subcommand(
      "explore", "Run generated faults and queries, and save each failure as a short scenario");
  explore.add_option("FILE", arguments->file,
                     "Your federation, config and queries; else generated");
  explore.add_option("--runs", arguments->runs, "Runs in the whole sweep; 1000 without --time")
      ->type_name("N")
      ->transform(whole_number(1));
  explore.add_option("--time", arguments->time, "Start no run after this long, such as 10m")
      ->type_name("TIME");
  explore.add_option("--seed", arguments->seed, "The first run's seed; the rest count up")
      ->type_name("N")
      ->transform(whole_number());
  explore.add_option("--jobs", arguments->jobs, "Processes; one for each core by default")
      ->type_name("N")
      ->transform(whole_number(1, 1024));
  explore.add_option("--shard", arguments->shard, "Take every Nth run, from the Ith on")
      ->type_name("I/N");
  explore.add_option("--failures", arguments->failures, "Stop at this many distinct failures")
      ->type_name("N")
      ->capture_default_str()
      ->transform(whole_number(1, 10'000));
  explore.add_option("--out", arguments->out, "The folder for failures")
      ->type_name("DIR")
      ->capture_default_str();
  explore.add_flag("--json", arguments->json, "Print the totals as one JSON object");
  explore.footer(
      "Example: cuvee explore production.yaml --time 10m\n"
      "Exit status: 0 clean; 1 a run failed; 2 a bad file or call; 130 interrupted.");
  explore.callback([&chosen, arguments] { chosen = std::bind_front(explore_command, *arguments); });
}

void declare_whatif(CLI::App& program, Command& chosen) {
  auto arguments = std::make_shared<WhatIfArguments>();
  CLI::App& whatif = *program.add_subcommand(
      "whatif", "Show what a file's queries get when each node, link or cluster is lost");
  whatif.add_option("FILE", arguments->file, "Your federation and its queries")->required();
  whatif.add_option("--report", arguments->report, "Also write the table as a page")
      ->type_name("FILE");
  whatif.footer("Example: cuvee whatif production.yaml --report losses.html");
  whatif.callback([&chosen, arguments] { chosen = std::bind_front(whatif_command, *arguments); });
}

/// Reports an unknown command. CLI11 would only say that the word was not expected.
Status check_command_name(CLI::App& program, const std::vector<std::string>& words) {
  std::vector<std::string> names;
  for (const CLI::App* command : program.get_subcommands({})) {
    names.push_back(command->get_name());
  }
  if (words.size() < 2 || words[1].starts_with('-') || std::ranges::count(names, words[1]) > 0) {
    return {};
  }
  return invalid(sim::unknown("command", words[1], names));
}

/// Takes from `cuvee up ... -- COMMAND` the words that are not ours to parse.
std::vector<std::string> take_child_command(std::vector<std::string>& words) {
  const auto dashes = std::ranges::find(words, "--");
  if (words.size() < 2 || words[1] != "up" || dashes == words.end()) {
    return {};
  }
  std::vector<std::string> command(dashes + 1, words.end());
  words.erase(dashes, words.end());
  return command;
}

}  // namespace

int run_command_line(std::vector<std::string> words, Console console) {
  CLI::App program("A federating broker for Apache Pinot, with fake clusters and a simulator",
                   "cuvee");
  program.set_version_flag("--version", "cuvee " CUVEE_VERSION);
  program.require_subcommand(0, 1);
  Command chosen;
  program.footer(
      "To begin: cuvee init && cuvee run scenario.yaml\nEach command has its own --help.");
  declare_writing_commands(program, chosen);
  declare_run(program, chosen);
  if (words.size() > 2 && words[1] == "up" && std::ranges::find(words, "--") == words.end() - 1) {
    return console.refuse("a command must follow '--'");
  }
  declare_up(program, chosen, take_child_command(words));
  declare_remote_commands(program, chosen);
  declare_explore(program, chosen);
  declare_whatif(program, chosen);
  if (words.size() > 1 && words[1] == "help") {
    words.erase(words.begin() + 1);
    words.emplace_back("--help");
  }
  if (const Status known = check_command_name(program, words); !known) {
    return console.refuse(known.error().message);
  }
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
  const int status = chosen(console);
  return console.out.flush() ? status : console.refuse("the output could not be written in full");
}

}  // namespace cuvee::tools
