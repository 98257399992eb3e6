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

/// Runs in a child process, so that a crash fails the test and the other fuzzers still run.
[[noreturn]] void feed_and_exit(const Fuzzer& fuzzer, const Inputs& inputs) {
  std::ranges::for_each(inputs, fuzzer.feed);
  std::_Exit(0);
}

TEST(Fuzzers, NoKeptFindingCrashesAgain) {
  for (const Fuzzer& fuzzer : all_fuzzers()) {
    const Inputs seeds = fuzzer.seeds();
    EXPECT_FALSE(seeds.empty()) << fuzzer.name << " has no seed inputs to replay";
    EXPECT_EXIT(feed_and_exit(fuzzer, seeds), testing::ExitedWithCode(0), "")
        << fuzzer.name << ": one of its seed inputs";
    for (const std::string& input :
         files_under("tests/fuzz/findings/" + std::string(fuzzer.name))) {
      EXPECT_EXIT(feed_and_exit(fuzzer, {input}), testing::ExitedWithCode(0), "")
          << fuzzer.name << ": " << testing::PrintToString(input);
    }
  }
}

}  // namespace
}  // namespace cuvee::fuzz
