#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "broker/base/text.h"
#include "broker/compute/aggregates/aggregate_library.h"

namespace cuvee {
namespace {

constexpr const char* manual_path = "docs/functions.md";
constexpr std::string_view manual_marker = "<!-- The rest is generated from the library";

std::string manual_row(std::string_view name, std::string_view usage, const std::string& others) {
  const std::size_t end = usage.find(')') + 1;
  EXPECT_NE(end, 0) << name << " has no usage";
  return fmt::format("| `{}{}` | {} |\n", name, usage.substr(0, end),
                     trim(std::string(usage.substr(end)) + others));
}

std::string generated_manual() {
  constexpr std::string_view heading = "\n## {}\n\n| Function | Notes |\n|---|---|\n";
  std::string text = fmt::format(heading, "Aggregates");
  for (const AggregateFunction& function : aggregate_functions()) {
    const bool takes_arrays = (function.traits & AggregateFunction::multi_value) != 0;
    const bool is_blind = (function.traits & AggregateFunction::nulls_as_defaults) != 0;
    text += manual_row(
        function.name, function.usage,
        fmt::format("{}{}", takes_arrays ? " MV." : "", is_blind ? " Sees defaults." : ""));
  }
  for (const FunctionFamily& family : function_families()) {
    text += fmt::format(heading, family.title);
    for (const Function& function : family.functions) {
      text +=
          manual_row(function.name, function.usage,
                     function.aliases.empty() ? "" : fmt::format(" Also `{}`.", function.aliases));
    }
  }
  return text;
}

TEST(FunctionManual, ListsExactlyTheLibrary) {
  std::ostringstream file;
  file << std::ifstream(manual_path).rdbuf();
  const std::string written = file.str();
  const std::size_t marker = written.find(manual_marker);
  ASSERT_NE(marker, std::string::npos);
  const std::string due = written.substr(0, written.find('\n', marker) + 1) + generated_manual();
  if (std::getenv("CUVEE_UPDATE") != nullptr) {
    std::ofstream(manual_path) << due;
    return;
  }
  EXPECT_EQ(written, due) << "Run this test with CUVEE_UPDATE=1 to rewrite " << manual_path;
}

}  // namespace
}  // namespace cuvee
