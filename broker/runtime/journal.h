#pragma once

#include <string_view>

namespace cuvee {

enum class LogLevel { info, warning, error };

/// The sink for a node's log lines and events: a log file, or the trace of a run.
class Journal {
 public:
  virtual ~Journal() = default;
  virtual void log(std::string_view node, LogLevel level, std::string_view text) = 0;
  /// Records a named event, such as "query.scatter", for which a harness can wait.
  virtual void mark(std::string_view node, std::string_view name, std::string_view detail) = 0;

  /// Whether note() keeps anything. Notes are details for a report and are costly to build, so ask
  /// first.
  [[nodiscard]] virtual bool takes_notes() const { return false; }
  virtual void note(std::string_view /*node*/, std::string_view /*name*/,
                    std::string_view /*detail*/) {}
};

}  // namespace cuvee
