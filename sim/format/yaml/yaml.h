#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/format/mistake.h"

namespace cuvee::sim {

class SourceText;

/// Gives the content of a file that a document names.
using FileSource = std::function<Result<std::string>(const std::string& path)>;

/// A YAML value that knows where it was written. Aliases and merge keys are already expanded.
struct Yaml {
  enum class Kind { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string text;        ///< A scalar's text, as it was spelled.
  bool is_quoted = false;  ///< The scalar is quoted or is a block, and so is not plain.
  /// The value has an anchor, came by an alias, or is inside such a value.
  bool is_shared = false;
  std::vector<Yaml> keys;   ///< A map's keys, which are distinct scalars, in the order written.
  std::vector<Yaml> items;  ///< A list's elements, or a map's values.

  std::shared_ptr<const SourceText> source;
  int line = 0;
  int column = 0;

  /// Gives a map's value, or null if it has no such key or is no map.
  [[nodiscard]] const Yaml* find(std::string_view key) const;
  [[nodiscard]] Yaml* find(std::string_view key);
  /// Gives the key itself. The map must have it.
  [[nodiscard]] const Yaml& key(std::string_view name) const;
  void erase(std::string_view key);

  [[nodiscard]] Place place() const;
  /// The value's place, quoting also the following lines that are indented as far.
  [[nodiscard]] Place block() const;
  /// Makes a mistake that points at this value, or at `offset` in the text of a scalar.
  [[nodiscard]] Mistake mistake(std::string message, std::size_t offset = 0) const;
  /// Reads a scalar as a path, which is relative to the file that holds it.
  [[nodiscard]] std::string as_path() const;
  [[nodiscard]] Result<std::string> read_file() const;
};

/// Parses one document, with any kind of line end. Its depth and what its aliases expand to are
/// bounded.
[[nodiscard]] Read<Yaml> parse_yaml(std::string_view text, std::string path, FileSource files);

}  // namespace cuvee::sim
