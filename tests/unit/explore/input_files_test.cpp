#include <gmock/gmock.h>

#include "sim/explore/defect.h"
#include "sim/explore/generate.h"
#include "sim/federation/loading.h"
#include "sim/format/scenario_search.h"

namespace cuvee::sim {
namespace {

/// Sweeps a file as `cuvee explore` does, but with cuvee's own broker whatever the file asks for.
void expect_clean_sweep(const std::string& file, std::uint64_t first_seed, std::uint64_t runs) {
  Read<Scenario> base = read_scenario_file(file);
  ASSERT_TRUE(base) << to_string(base.error());
  base->broker = Policy::cuvee;
  for (std::uint64_t seed = first_seed; seed < first_seed + runs; ++seed) {
    const auto defect = defect_of(run_scenario(generate_scenario(seed, &*base).scenario));
    EXPECT_FALSE(defect) << file << ", seed " << seed << ": " << defect->kind << ": "
                         << defect->summary;
  }
}

TEST(InputFiles, WideLettersAndRoundedSumsRaiseNoFalseAlarm) {
  expect_clean_sweep("scenarios/sql/ordinary-data.yaml", 0, 100);
}

TEST(InputFiles, NoShippedScenarioRaisesAFalseAlarm) {
  const auto files = find_scenario_files({"scenarios"});
  ASSERT_GT(files->size(), 100);
  for (const std::string& file : *files) {
    expect_clean_sweep(file, stable_hash(file) % 100'000, 2);
  }
}

}  // namespace
}  // namespace cuvee::sim
