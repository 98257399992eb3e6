#pragma once

#include <memory>

#include "broker/runtime/journal.h"

namespace cuvee {

/// Makes a journal that writes each log line to standard error, with its time in UTC. Marks are
/// dropped.
[[nodiscard]] std::unique_ptr<Journal> make_log_journal();

}  // namespace cuvee
