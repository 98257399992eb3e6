#include "sim/faults/events.h"

#include <gmock/gmock.h>
#include <re2/re2.h>

#include <filesystem>
#include <set>

#include "broker/protocol/file.h"
#include "sim/faults/fault.h"

namespace cuvee::sim {
namespace {

/// The names in calls of mark(), and those that the harness keeps in variables first.
std::set<std::string> events_in_the_sources() {
  const RE2 statement(R"(((?:\bmark\(|"(?:step|log|node)\.)[^;]*;))");
  const RE2 name(R"re("([a-z]+\.[a-z_]+)")re");
  std::set<std::string> names;
  for (const char* top :
       {"broker", "fakes", "sim/kernel", "sim/faults", "sim/federation", "sim/scenario"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(top)) {
      if (entry.path().extension() != ".cpp") {
        continue;
      }
      const std::string source = *read_whole_file(entry.path(), 1 << 20);
      re2::StringPiece rest(source);
      for (re2::StringPiece call; RE2::FindAndConsume(&rest, statement, &call);) {
        for (std::string found; RE2::FindAndConsume(&call, name, &found);) {
          names.insert(found);
        }
      }
    }
  }
  return names;
}

TEST(Events, TheListHasThoseThatAreMarkedAndNoOthers) {
  EXPECT_THAT(events_in_the_sources(), testing::UnorderedElementsAreArray(event_names));
}

TEST(Events, AMisspeltOneCannotSetAFaultOff) {
  Roster roster;
  roster.add_cluster("east", 1, 1, 1);
  const FaultError error = parse_trigger("east query.scater", roster).error();
  EXPECT_EQ(error.message, "unknown event 'query.scater'; did you mean 'query.scatter'?");
  EXPECT_EQ(error.offset, 5);
}

}  // namespace
}  // namespace cuvee::sim
