#pragma once

struct sqlite3;

namespace cuvee::sim::check {

/// Registers the functions that a model may call beside SQLite's own. docs/invariants.md lists
/// them.
void add_model_functions(sqlite3* database);

}  // namespace cuvee::sim::check
