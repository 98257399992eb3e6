#pragma once

#include <optional>
#include <string>
#include <vector>

#include "broker/base/time.h"
#include "broker/compute/evaluator.h"
#include "broker/helix/table_config.h"
#include "fakes/rows/row_file.h"

namespace cuvee::fakes {

/// Applies a table's `transformConfigs` and `filterConfig` to rows on their way in, as Pinot does
/// when it builds a segment.
class Ingestion {
 public:
  /// `now` is the time for the functions now() and ago(). An error names the setting at fault.
  [[nodiscard]] static Result<Ingestion> compile(const TableConfig& config, const Schema& schema,
                                                 TimeOfDay now = {});

  /// The schema's fields, and then as STRING the other fields that the expressions read.
  [[nodiscard]] const Schema& input() const { return input_; }
  /// Adds to `options` what is needed to read rows by input(). They may lack the fields that
  /// transforms fill or read, and as in Pinot, only a key of exactly its name stands for such a
  /// field.
  [[nodiscard]] RowOptions row_options(RowOptions options = {}) const;

  /// Turns rows of input() into rows of the schema. A transform fills only the cells that are null,
  /// and the filter then drops the rows for which it is true.
  [[nodiscard]] Result<Batch> apply(Batch rows) const;

 private:
  friend class IngestionCompiler;

  struct Step {
    std::string setting;
    Evaluator evaluator;
    /// The position in input() of the field that the step fills.
    std::size_t target = 0;
  };

  [[nodiscard]] Result<Column> evaluate(const Step& step, const Batch& rows) const;

  Schema input_;
  std::size_t own_field_count_ = 0;
  /// The fields that transforms fill, and those that the schema lacks.
  std::vector<std::string> optional_fields_;
  std::string time_column_;
  std::vector<Step> transforms_;  ///< Each transform comes after those whose results it reads.
  std::optional<Step> filter_;
  bool continues_on_error_ = false;
  bool is_ingested_ = false;
};

}  // namespace cuvee::fakes
