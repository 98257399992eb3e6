#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/format/yaml/yaml.h"

namespace cuvee::sim {

/// Changes values in the text of a YAML file, and leaves every other byte as it was. `cuvee run
/// --update` uses it. A comment inside a removed value is moved above it. The values passed must be
/// those that parse_yaml made of this text, and new ones are given in flow style. No two changes
/// may overlap.
///
/// Each change says whether it was made. It is not made to a value that an anchor shares, or to one
/// whose end the editor cannot find, such as a block of text.
class YamlEditor {
 public:
  explicit YamlEditor(std::string text);

  /// Adds the key, or replaces its value.
  bool set(const Yaml& map, const std::string& key, const std::string& value);
  /// Adds or replaces a key whose value is a list. In a block map, a long list gets a line for each
  /// element.
  bool set_list(const Yaml& map, const std::string& key, const std::vector<std::string>& elements);
  /// Removes the entry, provided that its key begins its line.
  bool erase(const Yaml& map, const std::string& key);

  /// Whether the value is a list with a '-' before each element.
  [[nodiscard]] bool is_block_list(const Yaml& value) const;
  /// Replaces the elements at `places` by `elements`. Spare places are removed, and spare elements
  /// are appended.
  bool set_elements(const Yaml& block_list, const std::vector<std::size_t>& places,
                    const std::vector<std::string>& elements);

  [[nodiscard]] std::string finish() &&;

 private:
  struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::vector<std::string_view> comments = {};
    std::size_t inside_end = 0;  ///< The end of the text before the last closing bracket.
  };

  [[nodiscard]] std::size_t offset_of(const Yaml& value) const;
  [[nodiscard]] std::size_t line_begin(std::size_t offset) const;
  [[nodiscard]] std::size_t line_end(std::size_t offset) const;
  [[nodiscard]] bool is_flow(const Yaml& value) const;
  [[nodiscard]] std::optional<Span> span_of(const Yaml& value) const;
  [[nodiscard]] std::optional<Span> entry_span(const Yaml& map, const std::string& key) const;
  [[nodiscard]] std::size_t quote_end(std::size_t begin) const;
  [[nodiscard]] std::optional<std::size_t> plain_end(std::size_t begin,
                                                     std::string_view read) const;
  [[nodiscard]] std::optional<std::size_t> null_end(std::size_t begin) const;
  void pass_null_of_key(Span& span) const;
  void pass_gap(Span& span, std::size_t end) const;
  [[nodiscard]] bool pass_value(Span& span, const Yaml& value) const;
  [[nodiscard]] bool pass_entry(Span& span, const Yaml& key, const Yaml& value) const;
  [[nodiscard]] std::size_t block_end(const Yaml& map) const;
  [[nodiscard]] std::string new_line(std::size_t indent) const;

  /// `rest` is what follows the key's colon.
  bool put(const Yaml& map, const std::string& key, const std::string& rest);
  void change(std::size_t begin, std::size_t end, std::string text);
  void replace(const Span& span, std::string text);
  void remove_lines(Span span);

  std::string text_;
  std::vector<std::size_t> line_begins_;
  /// The new texts, by the range that they replace and then in the order made.
  std::multimap<std::pair<std::size_t, std::size_t>, std::string> changes_;
  /// The comments to move, by the line that they go before.
  std::multimap<std::size_t, std::string> moved_comments_;
};

}  // namespace cuvee::sim
