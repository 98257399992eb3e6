#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/format/readers/action_reader.h"
#include "sim/format/references.h"

namespace cuvee::sim {

/// Reads steps in the order in which they will run, and pairs each `await` and `${...}` with the
/// step that it names. It remembers names and tables from one call to the next.
class StepReader {
 public:
  /// Reads only the scenario's clusters, tables and defaults, and keeps no reference to it.
  StepReader(const Scenario& scenario, ReaderHooks hooks);

  [[nodiscard]] Read<Step> read(const Yaml& map);
  [[nodiscard]] Read<std::vector<Step>> read_list(const Yaml& steps);
  /// At the end of a file, expectations that no `await` will judge are a mistake.
  [[nodiscard]] Read<> finish() const;
  [[nodiscard]] KnownTables& tables() { return actions_.tables(); }

 private:
  struct Named {
    const Step::Action* kind;
    Expectation expected;
    std::optional<Mistake> if_never_awaited;
  };

  Read<> give_name(const Yaml& map, const Step::Action& kind, Step& step);
  Read<Named> find_named(const Yaml& name) const;
  Read<> check_references(const Yaml& value) const;

  ActionReader actions_;
  std::map<std::string, Named> open_;
  References references_;
};

}  // namespace cuvee::sim
