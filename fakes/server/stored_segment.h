#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "broker/data/query_error.h"
#include "broker/data/schema.h"
#include "broker/runtime/world.h"
#include "fakes/server/chunk_store.h"

namespace cuvee::fakes {

/// A segment that a server has loaded. It never changes, and its rows last as long as it does, so a
/// request that holds it is not disturbed by a refresh or a drop.
class StoredSegment {
 public:
  /// A segment is read a piece at a time. Every piece but the last has this many rows.
  static constexpr std::size_t piece_rows = 4096;

  struct StoredField {
    std::string name;
    Type type = Type::unknown;
    /// The least and the greatest of the field's scalars or elements, defaults included. Both are
    /// null if it has none.
    Value least = {};
    Value greatest = {};
    bool is_key = false;  ///< Whether the field was in the primary key when the segment was built.
  };

  [[nodiscard]] static Result<std::shared_ptr<const StoredSegment>> load(
      std::shared_ptr<ChunkStore> store, std::string_view blob, const StopFlag& stop);

  StoredSegment(std::shared_ptr<ChunkStore> store, ChunkStore::Extent extent, std::size_t row_count,
                std::vector<StoredField> fields);
  StoredSegment(const StoredSegment&) = delete;
  StoredSegment& operator=(const StoredSegment&) = delete;
  ~StoredSegment();

  [[nodiscard]] std::size_t row_count() const { return row_count_; }
  [[nodiscard]] std::size_t piece_count() const { return pieces_of(row_count_); }
  [[nodiscard]] Column::Range rows_of(std::size_t piece) const;
  [[nodiscard]] const std::vector<StoredField>& fields() const { return fields_; }
  /// Null if there is none.
  [[nodiscard]] const StoredField* find(std::string_view name) const;

  /// Reads one piece of one of the segment's own fields. The default stands in place of each null,
  /// under a null flag if the table keeps those.
  [[nodiscard]] QueryResult<Column> read(const StoredField& field, std::size_t piece) const;

 private:
  static std::size_t pieces_of(std::size_t rows) { return (rows + piece_rows - 1) / piece_rows; }
  [[nodiscard]] std::int64_t first_chunk_of(std::size_t piece) const;

  std::shared_ptr<ChunkStore> store_;
  ChunkStore::Extent extent_;
  std::size_t row_count_;
  std::vector<StoredField> fields_;
  std::vector<const StoredField*> by_name_;
};

using StoredSegmentPtr = std::shared_ptr<const StoredSegment>;

}  // namespace cuvee::fakes
