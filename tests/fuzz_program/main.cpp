#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "tests/fuzz/fuzzers.h"

// libFuzzer's hooks. It passes over flags that begin with two dashes, so ours do:
//   cuvee-fuzz --list
//   cuvee-fuzz --NAME [--seed] [FLAG...] FOLDER | FILE...
// With --seed, the seeds are first written into the last argument.

namespace {

const cuvee::fuzz::Fuzzer* chosen = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter,concurrency-mt-unsafe)
extern "C" int LLVMFuzzerInitialize(int* count, char*** values) {
  const std::vector<std::string> words(*values, *values + *count);
  const auto has = [&words](const std::string& word) {
    return std::ranges::count(words, word) > 0;
  };
  for (const cuvee::fuzz::Fuzzer& fuzzer : cuvee::fuzz::all_fuzzers()) {
    chosen = has(fmt::format("--{}", fuzzer.name)) ? &fuzzer : chosen;
  }
  if (chosen == nullptr) {
    for (const cuvee::fuzz::Fuzzer& fuzzer : cuvee::fuzz::all_fuzzers()) {
      fmt::print("{}\n", fuzzer.name);
    }
    std::exit(has("--list") ? 0 : 2);
  }
  if (has("--seed")) {
    int number = 0;
    for (const std::string& seed : chosen->seeds()) {
      std::ofstream(fmt::format("{}/seed-{}", words.back(), ++number), std::ios::binary) << seed;
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->feed({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter,concurrency-mt-unsafe)
