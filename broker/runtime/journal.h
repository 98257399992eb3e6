#pragma once

#include "broker/runtime/event.h"

namespace cuvee {

enum class LogLevel { info, warning, error };

/// A stage in one of a broker's requests to a server, described in detail for the run report.
struct RequestNote {
  enum class Stage { asked, ended, counted };
  Stage stage;
  std::int64_t request_id = 0;
  std::string details;        ///< A JSON object that the report shows.
  std::int64_t query_id = 0;  ///< Set when the stage is `asked`.
};

/// What a node says of its own work, for the checker. Its kinds are in broker/wire/claims.h.
struct Claim;

/// Receives what a node logs and marks. It is a log file in production, and the trace in a run.
class Journal {
 public:
  virtual ~Journal() = default;
  virtual void log(std::string_view node, LogLevel level, std::string_view text) = 0;
  virtual void mark(std::string_view /*node*/, Event&& /*event*/) {}

  /// Notes are costly to write, so ask before making one.
  [[nodiscard]] virtual bool takes_notes() const { return false; }
  virtual void note(std::string_view /*node*/, const RequestNote& /*note*/) {}

  /// Only a run that is checked takes claims, so ask before making one.
  [[nodiscard]] virtual bool takes_claims() const { return false; }
  virtual void claim(std::string_view /*node*/, const Claim& /*claim*/) {}
};

}  // namespace cuvee
