#include <gmock/gmock.h>
#include <re2/re2.h>

#include <filesystem>
#include <set>

#include "broker/base/file.h"
#include "sim/faults/fault.h"

namespace cuvee::sim {
namespace {

/// The events that the sources mark, by the names of their kinds: "query_begin".
std::set<std::string> events_in_the_sources() {
  const RE2 statement(R"(((?:\bmark\(|\bend\(EventKind|kinds\[\] =|(?:\{|= )step_)[^;]*;))");
  const RE2 name(R"((?:EventKind::|\{|= )([a-z]+_[a-z_]+))");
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

TEST(Events, EveryKindIsMarkedSomewhereUnderItsOwnName) {
  const std::set<std::string> marked = events_in_the_sources();
  for (const std::string_view name : event_names) {
    std::string kind(name);
    kind[kind.find('.')] = '_';
    EXPECT_TRUE(marked.contains(kind)) << name;
  }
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
