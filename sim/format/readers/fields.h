#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "sim/format/step.h"
#include "sim/format/yaml/yaml.h"

// Readers of the plain kinds of value. Each mistake points at the value.

namespace cuvee::sim {

/// Gives an error the place of the value that caused it.
template <class T>
[[nodiscard]] Read<T> located(const Yaml& value, Result<T> result) {
  if (!result) {
    return value.mistake(result.error().message);
  }
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return std::move(*result);
  }
}

/// If the map has the key, `field` becomes what `read` makes of its value.
template <class Field, class Reader>
[[nodiscard]] Read<> read_key(const Yaml& map, std::string_view key, Field& field, Reader read) {
  if (const Yaml* value = map.find(key)) {
    CUVEE_ASSIGN(field, std::invoke(read, *value));
  }
  return {};
}

/// Checks that the value is a map or null. `what` names the map in a message: "a cluster".
[[nodiscard]] Read<> check_map(const Yaml& value, std::string_view what);
/// Checks that the value is a map with no other keys than `keys`.
[[nodiscard]] Read<> check_keys(const Yaml& value, std::string_view what,
                                const std::vector<std::string>& keys);
/// The value of whichever of the two keys the map has; null for neither, a mistake for both.
[[nodiscard]] Read<const Yaml*> either_key(const Yaml& map, std::string_view first,
                                           std::string_view second);

/// Gives a list's elements. A scalar counts as a list of itself, and null as an empty list.
[[nodiscard]] Read<std::span<const Yaml>> as_items(const Yaml& value);
[[nodiscard]] Read<std::string> as_text(const Yaml& value);
/// Reads a name made of letters, digits, '-' and '_'.
[[nodiscard]] Read<std::string> as_name(const Yaml& value);
[[nodiscard]] Read<std::vector<std::string>> as_texts(const Yaml& value);
[[nodiscard]] Read<Settings> as_settings(const Yaml& value);
[[nodiscard]] Read<bool> as_flag(const Yaml& value);
[[nodiscard]] Read<Duration> as_duration(const Yaml& value);
[[nodiscard]] std::function<Read<int>(const Yaml&)> as_int(int low, int high);

[[nodiscard]] constexpr bool is_column_type(Type type) {
  return type != Type::object && type != Type::unknown;
}
[[nodiscard]] Mistake unknown_type(const Yaml& value);

/// A plain scalar is a number or a boolean if JSON would spell it so, and otherwise text.
[[nodiscard]] Json to_json(const Yaml& value);

/// The content of the file that the value names.
[[nodiscard]] Read<std::string> as_file_content(const Yaml& value);

}  // namespace cuvee::sim
