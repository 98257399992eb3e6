#include <gtest/gtest.h>

#include <algorithm>

#include "tests/fuzz/fuzzers.h"

namespace cuvee::fuzz {
namespace {

TEST(Fuzzers, MostSeedsOfEachAreAccepted) {
  for (const Fuzzer& fuzzer : all_fuzzers()) {
    const Inputs seeds = fuzzer.seeds();
    EXPECT_GT(std::ranges::count_if(seeds, fuzzer.feed), std::ssize(seeds) * 3 / 4) << fuzzer.name;
  }
}

TEST(Fuzzers, NoKeptFindingCrashesAgain) {
  for (const Fuzzer& fuzzer : all_fuzzers()) {
    for (const std::string& input :
         files_under("tests/fuzz/findings/" + std::string(fuzzer.name))) {
      EXPECT_EXIT((fuzzer.feed(input), std::_Exit(0)), testing::ExitedWithCode(0), "")
          << fuzzer.name << ": " << testing::PrintToString(input);
    }
  }
}

}  // namespace
}  // namespace cuvee::fuzz
