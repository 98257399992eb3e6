#pragma once

#include <memory>

#include "broker/runtime/journal.h"

namespace cuvee {

/// One line an event on the standard error, with its time in UTC. Marks are dropped.
[[nodiscard]] std::unique_ptr<Journal> make_log_journal();

}  // namespace cuvee
