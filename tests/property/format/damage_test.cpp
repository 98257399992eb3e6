#include <filesystem>
#include <set>

#include "broker/base/file.h"
#include "sim/federation/loading.h"
#include "tests/support/property.h"

namespace cuvee::sim {
namespace {

TEST(ScenarioReader, ADamagedFileIsReadOrRefusedAtAPlace) {
  std::set<std::string> paths = {"scenarios/two-coasts.yaml"};
  for (const char* folder : {"scenarios/faults", "scenarios/steps"}) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      paths.insert(entry.path());
    }
  }
  const std::vector<std::string> splinters = {
      "",   "\n", "  ", "- ", ": ",  "[",    "]",  "{",  "}",    ",",       "&a ", "*a",
      "\"", "'",  "|",  "? ", "---", "null", "${", "-1", "\xff", "<<: [1]", "/",   {'\0'}};
  check_property(
      [&] {
        const std::string path = *rc::gen::elementOf(paths);
        std::string text = *read_whole_file(path, 1 << 20);
        const auto below = [](std::size_t bound) {
          return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, bound));
        };
        for (std::size_t edits = 1 + below(3); edits > 0; --edits) {
          const std::size_t at = below(text.size() + 1);
          const std::size_t size = below(12);
          text.replace(at, size, *rc::gen::elementOf(splinters));
        }
        if (const Read<Scenario> read = read_scenario(text, path); !read) {
          RC_ASSERT(read.error().place.line > 0);
          RC_ASSERT(read.error().place.column > 0);
        }
      },
      500);
}

}  // namespace
}  // namespace cuvee::sim
