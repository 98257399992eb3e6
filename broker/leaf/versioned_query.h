#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "broker/data/column.h"
#include "broker/data/query_error.h"
#include "broker/data/schema.h"
#include "broker/helix/pinot_version.h"
#include "broker/helix/table_config.h"
#include "broker/wire/request.h"

namespace cuvee {

/// A request in the terms of a server that does not run Pinot 1.5, and the way back from that
/// server's reply to the one that a 1.5 server would have sent.
///
/// Plans know nothing of versions, since the replicas of one segment differ during an upgrade. What
/// stands in for a function means the same on later versions, so a server may be upgraded while a
/// request is on its way.
class VersionedQuery {
 public:
  /// Fails with 700, naming the function or column, if that version cannot give the exact answer.
  [[nodiscard]] static QueryResult<VersionedQuery> make(const PinotQuery& query,
                                                        PinotVersion version, const Schema& schema,
                                                        const TableConfig& config);

  [[nodiscard]] const PinotQuery& query() const { return query_; }
  /// Takes the rows of a reply to query(). Fails for a state that cannot be read.
  [[nodiscard]] Result<Batch> restore(Batch rows) const;

 private:
  /// How an aggregate's state is computed from the state of its stand-in.
  enum class Conversion : std::uint8_t {
    none,
    decimal_to_long,
    time_of_value,
    least_in_set,
    greatest_in_set,
  };

  struct Output {
    std::size_t position = 0;  ///< In the reply.
    Conversion conversion = Conversion::none;
    /// The position of a count of its values, if the stand-in cannot say that it has had none.
    std::optional<std::size_t> count_position = {};
  };

  friend class VersionedQueryBuilder;

  [[nodiscard]] static Result<Column> convert_all(const Batch& rows, const Output& output);
  [[nodiscard]] static Result<Value> convert(std::string_view state, Conversion conversion);

  PinotQuery query_;
  std::vector<Output> outputs_;  ///< For each column that the original query gives.
  std::size_t reply_width_ = 0;
};

}  // namespace cuvee
