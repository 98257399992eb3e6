#include "sim/format/yaml_editor.h"

#include <fmt/format.h>

#include <algorithm>

#include "broker/protocol/text.h"

namespace cuvee::sim {
namespace {

constexpr std::size_t written_line_size_max = 100;

bool is_among(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

}  // namespace

YamlEditor::YamlEditor(std::string text) : text_(std::move(text)) {
  for (std::size_t begin = text_.starts_with("\xEF\xBB\xBF") ? 3 : 0; begin <= text_.size();) {
    line_begins_.push_back(begin);
    const std::size_t end = line_end(begin);
    begin = end + (text_.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
}

std::size_t YamlEditor::offset_of(const Yaml& value) const {
  return std::min(text_.size(), line_begins_.at(value.line - 1) + value.column - 1);
}

std::size_t YamlEditor::line_begin(std::size_t offset) const {
  return *(std::ranges::upper_bound(line_begins_, offset) - 1);
}

std::size_t YamlEditor::line_end(std::size_t offset) const {
  return std::min(text_.size(), text_.find_first_of("\r\n", offset));
}

std::string YamlEditor::new_line(std::size_t indent) const {
  const std::size_t first_end = line_end(0);
  return (line_begins_.size() > 1 ? text_.substr(first_end, line_begins_[1] - first_end) : "\n") +
         std::string(indent, ' ');
}

bool YamlEditor::is_flow(const Yaml& value) const {
  return is_among(text_[offset_of(value)], "[{");
}

bool YamlEditor::is_block_list(const Yaml& value) const {
  return value.kind == Yaml::Kind::list && text_[offset_of(value)] == '-';
}

std::size_t YamlEditor::quote_end(std::size_t begin) const {
  const char quote = text_[begin];
  for (std::size_t at = begin + 1; at < text_.size(); ++at) {
    if (quote == '"' ? text_[at] == '\\' : text_.compare(at, 2, "''") == 0) {
      ++at;
    } else if (text_[at] == quote) {
      return at + 1;
    }
  }
  return text_.size();
}

/// Goes on to `end`, and further while a bracket is open. `last_inside` gets the end of what stands
/// before the last character.
YamlEditor::Span YamlEditor::scan(std::size_t begin, std::size_t end,
                                  std::size_t* last_inside) const {
  Span span{begin, begin};
  int depth = 0;
  for (std::size_t at = begin; at < text_.size() && (at < end || depth > 0);) {
    const char letter = text_[at];
    if (is_among(letter, " \t\r\n")) {
      ++at;
    } else if (letter == '#' && at > span.end) {
      span.comments.push_back(std::string_view(text_).substr(at, line_end(at) - at));
      at = line_end(at);
    } else {
      const bool opens_text =
          is_among(letter, "\"'") && (at == begin || is_among(text_[span.end - 1], "[{,:") ||
                                      (text_[span.end - 1] == '-' && at > span.end));
      at = opens_text ? quote_end(at) : at + 1;
      depth += is_among(letter, "[{") ? 1 : (is_among(letter, "]}") ? -1 : 0);
      if (last_inside != nullptr) {
        *last_inside = span.end;
      }
      span.end = at;
    }
  }
  return span;
}

std::optional<YamlEditor::Span> YamlEditor::span_of(const Yaml& value) const {
  if (value.is_shared || value.kind == Yaml::Kind::null) {
    return std::nullopt;
  }
  const std::size_t begin = offset_of(value);
  if (is_among(text_[begin], value.kind == Yaml::Kind::scalar ? "\"'" : "[{")) {
    return scan(begin, begin + 1, nullptr);
  }
  if (value.kind == Yaml::Kind::scalar) {
    const bool is_as_read =
        !value.is_quoted && text_.compare(begin, value.text.size(), value.text) == 0;
    return is_as_read ? std::optional(Span{begin, begin + value.text.size()}) : std::nullopt;
  }
  const bool is_shared = std::ranges::any_of(value.items, &Yaml::is_shared);
  const std::optional<Span> last =
      value.items.empty() || is_shared ? std::nullopt : span_of(value.items.back());
  return last ? std::optional(scan(begin, last->end, nullptr)) : std::nullopt;
}

/// From the key to the end of its value.
std::optional<YamlEditor::Span> YamlEditor::entry_span(const Yaml& map,
                                                       const std::string& key) const {
  const std::optional<Span> name = span_of(map.key(key));
  const Yaml& value = *map.find(key);
  if (name && value.kind == Yaml::Kind::null && !value.is_shared) {
    const std::size_t colon = text_.find(':', name->end);
    const std::size_t word = std::min(text_.size(), text_.find_first_not_of(" \t", colon + 1));
    const std::size_t size = text_[word] == '~'                                    ? 1
                             : equals_ignoring_case(text_.substr(word, 4), "null") ? 4
                                                                                   : 0;
    return colon == name->end ? std::optional(Span{name->begin, size > 0 ? word + size : colon + 1})
                              : std::nullopt;
  }
  const std::optional<Span> rest = span_of(value);
  return name && rest ? std::optional(scan(name->begin, rest->end, nullptr)) : std::nullopt;
}

/// The end of the last line that is indented as far as the map's keys.
std::size_t YamlEditor::block_end(const Yaml& map) const {
  std::size_t end = line_end(offset_of(map));
  for (std::size_t line = map.line; line < line_begins_.size(); ++line) {
    const std::size_t first = text_.find_first_not_of(" \t", line_begins_[line]);
    if (first >= line_end(line_begins_[line])) {
      continue;
    }
    if (static_cast<int>(first - line_begins_[line]) + 1 >= map.column) {
      end = line_end(first);
    } else if (text_[first] != '#') {
      break;
    }
  }
  return end;
}

void YamlEditor::change(std::size_t begin, std::size_t end, std::string text) {
  changes_.emplace(std::pair(begin, end), std::move(text));
}

void YamlEditor::replace(const Span& span, std::string text) {
  const std::size_t line = line_begin(span.begin);
  const std::size_t first = text_.find_first_not_of(' ', line);
  for (const std::string_view comment : span.comments) {
    change(line, line, fmt::format("{:{}}{}{}", "", first - line, comment, new_line(0)));
  }
  change(span.begin, span.end, std::move(text));
}

/// The span must have only spaces before it on its line. A comment after it stays.
void YamlEditor::remove_lines(Span span) {
  span.end = std::min(text_.size(), text_.find_first_not_of(" \t", span.end));
  if (span.end < line_end(span.end)) {
    replace(span, "");
    return;
  }
  const std::size_t line = line_begin(span.begin);
  std::string comments;
  for (const std::string_view comment : span.comments) {
    comments.append(new_line(span.begin - line)).append(comment);
  }
  // With the break before it, so that a line can still be added after it.
  change(line_end(line_begin(line - 1)), span.end, comments);
}

bool YamlEditor::put(const Yaml& map, const std::string& key, const std::string& rest) {
  if (map.is_shared) {
    return false;
  }
  if (map.find(key) != nullptr) {
    const std::optional<Span> span = entry_span(map, key);
    if (span) {
      const Span name = *span_of(map.key(key));
      replace(*span, text_.substr(name.begin, name.end - name.begin) + ":" + rest);
    }
    return span.has_value();
  }
  // So that JSON stays JSON.
  const std::string entry = (map.keys.at(0).is_quoted ? '"' + key + '"' : key) + ":" + rest;
  if (!is_flow(map)) {
    const std::size_t end = block_end(map);
    change(end, end, new_line(map.column - 1) + entry);
    return true;
  }
  std::size_t end = 0;
  std::ignore = scan(offset_of(map), offset_of(map) + 1, &end);
  const Yaml& first = map.keys[0];
  const std::string gap = first.line > map.line ? new_line(first.column - 1) : " ";
  change(end, end, text_[end - 1] == ',' ? gap + entry + "," : "," + gap + entry);
  return true;
}

bool YamlEditor::set(const Yaml& map, const std::string& key, const std::string& value) {
  return put(map, key, " " + value);
}

bool YamlEditor::set_list(const Yaml& map, const std::string& key,
                          const std::vector<std::string>& elements) {
  const std::string flow = fmt::format("[{}]", fmt::join(elements, ", "));
  if (is_flow(map) || elements.size() < 2 ||
      map.column + key.size() + 1 + flow.size() <= written_line_size_max) {
    return set(map, key, flow);
  }
  const std::string dash = new_line(map.column + 1) + "- ";
  return put(map, key, dash + fmt::to_string(fmt::join(elements, dash)));
}

bool YamlEditor::erase(const Yaml& map, const std::string& key) {
  const std::optional<Span> span = is_flow(map) ? std::nullopt : entry_span(map, key);
  if (!span || text_.find_first_not_of(' ', line_begin(span->begin)) != span->begin) {
    return false;
  }
  remove_lines(*span);
  return true;
}

bool YamlEditor::set_elements(const Yaml& block_list, const std::vector<std::size_t>& places,
                              const std::vector<std::string>& elements) {
  const std::optional<Span> whole = span_of(block_list);
  if (!whole || !std::ranges::all_of(block_list.items, [this](const Yaml& item) {
        return span_of(item) && item.column > 2 && text_.compare(offset_of(item) - 2, 2, "- ") == 0;
      })) {
    return false;
  }
  for (std::size_t index = 0; index < places.size(); ++index) {
    Span span = *span_of(block_list.items[places[index]]);
    if (index < elements.size()) {
      replace(span, elements[index]);
    } else {
      span.begin -= 2;
      remove_lines(span);
    }
  }
  const std::size_t end = line_end(whole->end);
  for (std::size_t index = places.size(); index < elements.size(); ++index) {
    change(end, end, new_line(block_list.column - 1) + "- " + elements[index]);
  }
  return true;
}

std::string YamlEditor::finish() const {
  std::string changed;
  std::size_t copied = 0;
  for (const auto& [range, text] : changes_) {
    CUVEE_ASSERT(range.first >= copied, "changes do not overlap");
    changed.append(text_, copied, range.first - copied).append(text);
    copied = range.second;
  }
  return changed.append(text_, copied);
}

}  // namespace cuvee::sim
