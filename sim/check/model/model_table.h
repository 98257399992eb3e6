#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "broker/helix/table_config.h"
#include "fakes/rows/segment.h"
#include "sim/check/record/wire_log.h"

namespace cuvee::sim::check {

/// Stands in a model's result for any number from `low` to `high`, such as an estimate.
struct ModelRange {
  double low = 0;
  double high = 0;

  auto operator<=>(const ModelRange&) const = default;
};

/// A value as SQLite has it. Booleans are 0 and 1, timestamps milliseconds, decimals reals, bytes
/// hexadecimal text, arrays JSON text, and NaN is null.
using ModelCell = std::variant<std::monostate, std::int64_t, double, std::string, ModelRange>;
using ModelRow = std::vector<ModelCell>;

[[nodiscard]] ModelCell to_model_cell(const Value& value);
/// Gives nothing unless the cell is an integer or a real.
[[nodiscard]] std::optional<double> number_in(const ModelCell& cell);

/// The rows that a model sees under the name of the query's table. It owns neither rows nor
/// the names in its parts.
struct ModelTable {
  struct Part {
    const Segment* content = nullptr;
    std::string_view cluster;
    std::string_view server;
    std::string_view segment;
    bool is_offline = true;
    std::int64_t pushed_ms = 0;           ///< Set only where primary keys hide rows.
    std::vector<bool> hidden = {};        ///< By row. May be empty if none is.
    std::optional<TimeBound> bound = {};  ///< Where its table is cut.
    std::int64_t shard_number = 0;        ///< Under a call of cluster().
    std::string_view table = {};
  };

  std::string name;
  const Schema* schema = nullptr;
  std::vector<Part> parts;
  bool null_handling = false;
  /// The parts come from several tables, whose nulls all read as the defaults of `schema`.
  bool unifies_defaults = false;
  bool numbers_shards = false;  ///< It has `_shard_num`.
};

/// Fills in the rows that upsert or dedup hides in `parts`, which are all that an answer read of
/// one table in one cluster, on any servers. So a partition that was read in pieces shows as wrong
/// rows.
void hide_superseded_rows(std::span<ModelTable::Part* const> parts,
                          std::span<const std::string> primary_key, const TableConfig& config);

}  // namespace cuvee::sim::check
