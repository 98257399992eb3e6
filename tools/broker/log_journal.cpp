#include "tools/broker/log_journal.h"

#include <absl/strings/ascii.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <string>

namespace cuvee {
namespace {

class LogJournal final : public Journal {
 public:
  LogJournal() {
    logger_.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
  }

  void log(std::string_view /*node*/, LogLevel level, std::string_view text) override {
    // What a client sent must not pass for a line of its own.
    std::string line(text);
    std::ranges::replace_if(line, absl::ascii_iscntrl, ' ');
    const auto severity = level == LogLevel::info      ? spdlog::level::info
                          : level == LogLevel::warning ? spdlog::level::warn
                                                       : spdlog::level::err;
    logger_.log(severity, spdlog::string_view_t(line));
  }

 private:
  spdlog::logger logger_{"broker", std::make_shared<spdlog::sinks::stderr_sink_st>()};
};

}  // namespace

std::unique_ptr<Journal> make_log_journal() { return std::make_unique<LogJournal>(); }

}  // namespace cuvee
