#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/format/yaml/yaml.h"

namespace cuvee::sim {

/// A document's text, in UTF-8 and with LF for each line end, from which reports quote.
class SourceText {
 public:
  SourceText(std::string_view bytes, std::string path, FileSource files);
  SourceText(const SourceText&) = delete;
  SourceText& operator=(const SourceText&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] int line_count() const { return static_cast<int>(lines_.size()); }
  [[nodiscard]] Result<std::string> read_file(const std::string& path) const {
    return files_(path);
  }

  [[nodiscard]] Place place_at(int line, int column) const;
  /// A place that also quotes the following lines that are indented as far.
  [[nodiscard]] Place block_at(int line, int column) const;

 private:
  std::string path_;
  FileSource files_;
  std::string text_;
  std::string shown_;                    ///< The text without its credentials.
  std::vector<std::string_view> lines_;  ///< The lines of `shown_`.
};

/// Makes a mistake at the place. It also points out any character of that line which only looks
/// like YAML's, as in text from a web page or a word processor.
[[nodiscard]] Mistake mistake_at(Place place, std::string message);

}  // namespace cuvee::sim
