#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/check/facts.h"

namespace cuvee::sim::check {

/// What a query asks for, as far as the invariants care.
struct Intent {
  enum class Shape {
    one_table,
    plan,      ///< EXPLAIN of a query on one table.
    no_table,  ///< Literals alone.
    stages,    ///< A multi-stage query on any number of tables.
    other,     ///< Table functions, system tables, and what a dialect refuses.
  };

  Shape shape = Shape::other;
  std::string database;  ///< "default" if nothing names one.
  std::string table;     ///< As written, without the database.
  /// Of a multi-stage query: each name that stands where a table may, without its database.
  std::vector<std::string> tables;
  bool asks_remotes = false;
  bool null_handling = false;
  bool drops_rows = false;
  /// It has a filter or a limit of zero, so a broker may know the answer without asking.
  bool may_need_no_server = false;
  std::optional<Duration> timeout;
  std::optional<std::string> client_id;

  /// That of one leaf of this query, which may be spared its servers by what the others give.
  [[nodiscard]] Intent on_table(std::string name) const;
  /// With the database, as ZooKeeper would have it.
  [[nodiscard]] std::string full_table() const;
};

[[nodiscard]] Intent read_intent(const Question& question, const BrokerFacts& broker);

}  // namespace cuvee::sim::check
