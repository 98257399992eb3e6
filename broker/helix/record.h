#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/base/json.h"
#include "broker/base/result.h"

namespace cuvee {

/// A map by name that is sorted, and can be searched by string_view.
template <class T>
using NameMap = std::map<std::string, T, std::less<>>;
using StringMap = NameMap<std::string>;

/// Helix's ZNRecord, which is what a znode of a Pinot cluster holds. It has no version of its own,
/// since the znode has one.
///
/// Each typed model, such as TableConfig, has `static Result<T> from_record(const Record&)` and
/// `to_record()`. decode_as<T>() goes from a znode's bytes to the model.
struct Record {
  std::string id;
  StringMap simple_fields;
  NameMap<StringMap> map_fields;
  NameMap<std::vector<std::string>> list_fields;

  /// A simple field, or "" if there is none.
  [[nodiscard]] std::string_view text(std::string_view key) const;
  /// Reads a simple field as Java reads a boolean: only "true", in any case, is true.
  [[nodiscard]] bool flag(std::string_view key, bool when_absent = false) const;
  /// Reads a simple field as an integer. Returns nothing if it is absent, and an error if it is no
  /// integer.
  [[nodiscard]] Result<std::optional<std::int64_t>> integer(std::string_view key) const;

  bool operator==(const Record&) const = default;
};

/// Helix compresses a record that is larger than this.
inline constexpr std::size_t record_plain_size_max = 1'024'000;
inline constexpr std::size_t record_inflated_size_max = std::size_t{256} << 20;

/// Decodes a record's JSON, gzipped or not. Unknown keys and null leaves are skipped.
[[nodiscard]] Result<Record> decode_record(std::string_view bytes);
/// Receives each map field as it is decoded. Those fields are then left out of the record.
using MapFieldSink = std::function<Status(const std::string& name, const StringMap& field)>;
[[nodiscard]] Result<Record> decode_record(std::string_view bytes, const MapFieldSink& sink);
/// Encodes a record as JSON, and gzips it if it is large or has enableCompression=true.
[[nodiscard]] std::string encode_record(const Record& record);

template <class Model>
[[nodiscard]] Result<Model> decode_as(std::string_view bytes) {
  CUVEE_ASSIGN(Record record, decode_record(bytes));
  return Model::from_record(std::move(record));
}

/// Parses a record's simple field that holds JSON text. Returns null if the field is absent.
[[nodiscard]] Result<Json> json_field(const Record& record, std::string_view key);

}  // namespace cuvee
