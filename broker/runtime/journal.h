#pragma once

#include <string_view>

namespace cuvee {

enum class LogLevel { info, warning, error };

/// Where a node's words go: a log file, or a run's trace.
class Journal {
 public:
  virtual ~Journal() = default;
  virtual void log(std::string_view node, LogLevel level, std::string_view text) = 0;
  /// A named moment, such as "query.scatter", that a trace records and a harness can wait for.
  virtual void mark(std::string_view node, std::string_view name, std::string_view detail) = 0;

  /// Notes are details for a report. They are dear to write, so ask before making one.
  [[nodiscard]] virtual bool takes_notes() const { return false; }
  virtual void note(std::string_view /*node*/, std::string_view /*name*/,
                    std::string_view /*detail*/) {}
};

}  // namespace cuvee
