#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/protocol/schema.h"
#include "fakes/server/database.h"

namespace cuvee::fakes {

/// A segment that a server has loaded. It never changes, and its rows last as long as it does, so a
/// request that holds it is not disturbed by a refresh or a drop.
class StoredSegment {
 public:
  struct StoredField {
    std::string name;
    Type type = Type::unknown;
    /// Its values in the database, with the default in place of each null.
    std::size_t column = 0;
    /// Its null flags there, if the table keeps them and this segment has a null.
    std::optional<std::size_t> null_column = {};
    /// Of its scalars or elements, defaults included. Null if it has none.
    Value least = {};
    Value greatest = {};
  };

  [[nodiscard]] static Result<std::shared_ptr<const StoredSegment>> load(
      std::shared_ptr<Database> database, std::string_view blob, const StopFlag& stop);

  StoredSegment(std::shared_ptr<Database> database, Database::Extent extent,
                std::vector<StoredField> fields);
  StoredSegment(const StoredSegment&) = delete;
  StoredSegment& operator=(const StoredSegment&) = delete;
  ~StoredSegment();

  [[nodiscard]] std::size_t row_count() const { return static_cast<std::size_t>(extent_.count); }
  [[nodiscard]] const std::vector<StoredField>& fields() const { return fields_; }
  /// Null if there is none.
  [[nodiscard]] const StoredField* find(std::string_view name) const;

  /// Those of the rows that meet the condition: a column for each field wanted, with null flags
  /// over the defaults, and last the rows' numbers as an INT column.
  [[nodiscard]] Result<std::vector<Column>> scan(std::span<const StoredField* const> wanted,
                                                 const Database::Condition& condition,
                                                 Column::Range rows, const StopFlag& stop) const;

 private:
  std::shared_ptr<Database> database_;
  Database::Extent extent_;
  std::vector<StoredField> fields_;
};

using StoredSegmentPtr = std::shared_ptr<const StoredSegment>;

}  // namespace cuvee::fakes
