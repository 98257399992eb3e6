#include "sim/format/yaml/source_text.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "broker/base/text.h"
#include "broker/base/utf8.h"
#include "sim/format/credentials.h"

namespace cuvee::sim {
namespace {

constexpr int quoted_lines_max = 12;
constexpr std::size_t quoted_line_size_max = 400;

}  // namespace

SourceText::SourceText(std::string_view bytes, std::string path, FileSource files)
    : path_(std::move(path)), files_(std::move(files)) {
  std::string converted;
  text_ = absl::StrReplaceAll(to_absl(without_byte_order_mark(bytes, converted)),
                              {{"\r\n", "\n"}, {"\r", "\n"}});
  shown_ = without_credentials(text_);
  for (std::string_view rest = shown_; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    lines_.push_back(line);
  }
}

Place SourceText::place_at(int line, int column) const {
  Place place{path_, line, column};
  if (line >= 1 && line <= line_count()) {
    place.source = lines_[line - 1].substr(0, quoted_line_size_max);
  }
  return place;
}

Place SourceText::block_at(int line, int column) const {
  Place place = place_at(line, column);
  for (int next = line; next < std::min(line_count(), line + quoted_lines_max - 1); ++next) {
    const std::size_t indent = lines_[next].find_first_not_of(' ');
    if (indent == std::string_view::npos || static_cast<int>(indent) + 1 < column) {
      break;
    }
    place.source.append("\n").append(lines_[next].substr(0, quoted_line_size_max));
  }
  return place;
}

Mistake mistake_at(Place place, std::string message) {
  if (place.source.find("\u00A0") != std::string::npos) {
    message += "; this line has a no-break space, which is no space to YAML";
  }
  return {std::move(place), std::move(message)};
}

}  // namespace cuvee::sim
