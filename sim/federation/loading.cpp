#include "sim/federation/loading.h"

#include "fakes/ingestion/ingestion.h"
#include "sim/check/invariants/invariant.h"
#include "sim/check/model/reference.h"

namespace cuvee::sim {

constexpr ReaderHooks reader_hooks = {
    [](const TableConfig& config, const Schema& schema) -> Result<RowLayout> {
      CUVEE_ASSIGN(const auto ingestion, fakes::Ingestion::compile(config, schema));
      return RowLayout{ingestion.input(), ingestion.row_options()};
    },
    check::check_model_syntax, invariant_names};

Read<Scenario> read_scenario(std::string_view text, const std::string& path,
                             const ScenarioFiles& files) {
  return parse_scenario(text, path, files, reader_hooks);
}

Read<Scenario> read_scenario_file(const std::string& path) {
  const Result<std::string> text = read_scenario_text(path);
  return text ? read_scenario(*text, path) : Mistake{{}, text.error().message};
}

}  // namespace cuvee::sim
