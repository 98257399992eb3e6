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
  std::string text;         ///< Of a scalar, as it was spelled.
  bool is_quoted = false;   ///< Or a block: anything but a plain scalar.
  bool is_shared = false;   ///< It has an anchor, came by an alias, or is inside such a value.
  std::vector<Yaml> keys;   ///< Of a map: distinct scalars, in the order written.
  std::vector<Yaml> items;  ///< A list's elements, or a map's values.

  std::shared_ptr<const SourceText> source;
  int line = 0;
  int column = 0;

  /// A map's value; null if it has no such key, or is no map.
  [[nodiscard]] const Yaml* find(std::string_view key) const;
  [[nodiscard]] Yaml* find(std::string_view key);
  /// The key itself, which it must have.
  [[nodiscard]] const Yaml& key(std::string_view name) const;
  void erase(std::string_view key);

  [[nodiscard]] Place place() const;
  /// The same, with the lines that follow and are indented as far.
  [[nodiscard]] Place block() const;
  /// `offset` is into the text of a scalar.
  [[nodiscard]] Mistake mistake(std::string message, std::size_t offset = 0) const;
  /// A scalar as a path, which is relative to the file that holds it.
  [[nodiscard]] std::string as_path() const;
  [[nodiscard]] Result<std::string> read_file() const;
};

/// One document, with any kind of line end. Depth and what aliases expand to are bounded.
[[nodiscard]] Read<Yaml> parse_yaml(std::string_view text, std::string path, FileSource files);

}  // namespace cuvee::sim
