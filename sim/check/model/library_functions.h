#pragma once

struct sqlite3;

namespace cuvee::sim::check {

/// Registers on_server() and in_broker(), by which a model calls the function library. on_server()
/// reads `null_handling`, which must stay for as long as the database does.
void add_library_functions(sqlite3* database, bool& null_handling);

}  // namespace cuvee::sim::check
