#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "broker/protocol/segment.h"
#include "sim/check/wire_log.h"

struct sqlite3;

namespace cuvee::sim::check {

/// A value as SQLite has it. Booleans are 0 and 1, timestamps milliseconds, decimals reals, bytes
/// hexadecimal text, arrays JSON text, and NaN is null.
using ModelCell = std::variant<std::monostate, std::int64_t, double, std::string>;
using ModelRow = std::vector<ModelCell>;

[[nodiscard]] ModelCell to_model_cell(const Value& value);

/// What can be said of a model before its tables exist: it must be a SELECT that SQLite can parse.
[[nodiscard]] Status check_model_syntax(const std::string& sql);

/// The rows that a model sees under the name of the query's table.
struct ModelTable {
  struct Part {
    const Segment* content = nullptr;
    std::string cluster;
    std::string server;
    std::string segment;
    bool is_offline = true;
    std::int64_t pushed_ms = 0;
    std::vector<bool> hidden = {};  ///< By row. Empty unless it is of an upsert or dedup table.
    // Under a call of cluster().
    std::optional<TimeBound> bound = {};  ///< In place of the table's.
    std::int64_t shard_number = 0;
  };

  std::string name;
  const Schema* schema = nullptr;
  std::vector<Part> parts;
  std::optional<TimeBound> bound;
  bool null_handling = false;
  bool numbers_shards = false;  ///< It has `_shard_num`.
};

/// SQLite over segments. They are shown to it as a virtual table, so nothing is loaded or copied.
class Reference {
 public:
  Reference();
  ~Reference();

  /// In place of those shown before. They must outlive the calls that follow.
  Status show(std::span<const ModelTable* const> tables);
  /// The names of a statement's columns.
  Result<std::vector<std::string>> columns_of(const std::string& sql);
  /// Refuses a statement that writes, and stops one that runs too long.
  Result<std::vector<ModelRow>> run(const std::string& sql);

  struct Shown;
  /// By name, in lower case.
  using ShownTables = std::map<std::string, std::unique_ptr<Shown>>;

 private:
  Status open();

  Status execute(const std::string& sql);

  ShownTables shown_;  ///< The virtual tables that exist.
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace cuvee::sim::check
