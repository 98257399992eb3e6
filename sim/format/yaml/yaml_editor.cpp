#include "sim/format/yaml/yaml_editor.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace cuvee::sim {
namespace {

constexpr std::size_t written_line_size_max = 100;
constexpr std::string_view yaml_spaces = " \t\r\n";
constexpr std::size_t to_closing_bracket = std::string::npos;

bool is_among(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

bool is_null_word(std::string_view word) {
  return word == "~" || word == "null" || word == "Null" || word == "NULL";
}

bool holds_shared(const Yaml& value) {
  return value.is_shared || std::ranges::any_of(value.keys, holds_shared) ||
         std::ranges::any_of(value.items, holds_shared);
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

/// Finds the end of a plain scalar by matching the text that was `read`, which differs from the
/// source only in white space.
std::optional<std::size_t> YamlEditor::plain_end(std::size_t begin, std::string_view read) const {
  std::size_t end = begin;
  for (const char letter : read) {
    if (!is_among(letter, yaml_spaces)) {
      end = text_.find_first_not_of(yaml_spaces, end);
      if (end == std::string::npos || text_[end] != letter) {
        return std::nullopt;
      }
      ++end;
    }
  }
  return end;
}

std::optional<std::size_t> YamlEditor::null_end(std::size_t begin) const {
  const std::size_t end = std::min(text_.size(), text_.find_first_of(" \t\r\n,]}", begin));
  const std::string_view word = std::string_view(text_).substr(begin, end - begin);
  return is_null_word(word) ? std::optional(end) : std::nullopt;
}

/// Extends a span that ends with a key over that key's null value, written or not. The parser gives
/// such a value no place.
void YamlEditor::pass_null_of_key(Span& span) const {
  std::size_t at = text_.find_first_not_of(yaml_spaces, span.end);
  if (at == std::string::npos || text_[at] != ':') {
    return;
  }
  span.end = ++at;
  while (at < text_.size() && (text_[at] == '#' || is_among(text_[at], yaml_spaces))) {
    at = text_[at] == '#' ? line_end(at) : at + 1;
  }
  pass_gap(span, null_end(at).value_or(span.end));
}

/// Extends the span over what stands between scalars: punctuation, comments, nulls and aliases.
void YamlEditor::pass_gap(Span& span, std::size_t end) const {
  for (std::size_t at = span.end; at < std::min(end, text_.size()); ++at) {
    if (text_[at] == '#' && at > span.end) {
      span.comments.push_back(std::string_view(text_).substr(at, line_end(at) - at));
      at = line_end(at);
    } else if (end == to_closing_bracket && is_among(text_[at], "]}")) {
      span.inside_end = std::exchange(span.end, at + 1);
      return;
    } else if (!is_among(text_[at], yaml_spaces)) {
      span.end = at + 1;
    }
  }
}

/// Extends the span to the value's end, if that is known. Only the parser can say where a scalar
/// begins, since a plain one may hold quotes and brackets.
bool YamlEditor::pass_value(Span& span, const Yaml& value) const {
  std::size_t begin = offset_of(value);
  if (begin < span.end) {
    return value.is_shared;  // An alias has its anchor's place.
  }
  if (value.kind == Yaml::Kind::null) {
    const std::optional<std::size_t> end = null_end(begin);
    pass_gap(span, end.value_or(span.end));
    return end.has_value();
  }
  while (is_among(text_[begin], "&!#")) {
    const std::size_t end =
        text_[begin] == '#' ? line_end(begin) : text_.find_first_of(yaml_spaces, begin);
    begin = std::min(text_.size(), text_.find_first_not_of(yaml_spaces, end));
  }
  if (value.kind == Yaml::Kind::scalar) {
    const auto end =
        is_among(text_[begin], "\"'") ? quote_end(begin) : plain_end(begin, value.text);
    pass_gap(span, begin);
    span.end = end.value_or(span.end);
    return end && !is_among(text_[begin], "|>");
  }
  const bool has_brackets = is_among(text_[begin], "[{");
  if (has_brackets) {
    pass_gap(span, begin + 1);
  }
  for (std::size_t index = 0; index < value.items.size(); ++index) {
    const bool is_passed = value.kind == Yaml::Kind::map
                               ? pass_entry(span, value.keys[index], value.items[index])
                               : pass_value(span, value.items[index]);
    if (!is_passed) {
      return false;
    }
  }
  if (has_brackets) {
    pass_gap(span, to_closing_bracket);
  }
  return true;
}

bool YamlEditor::pass_entry(Span& span, const Yaml& key, const Yaml& value) const {
  const bool is_merged = offset_of(key) < span.end;
  if (!pass_value(span, key)) {
    return false;
  }
  if (value.kind == Yaml::Kind::null && !is_merged) {
    pass_null_of_key(span);
    return true;
  }
  return pass_value(span, value);
}

std::optional<YamlEditor::Span> YamlEditor::span_of(const Yaml& value) const {
  Span span{offset_of(value), offset_of(value)};
  return !holds_shared(value) && pass_value(span, value) ? std::optional(span) : std::nullopt;
}

/// The span from the key to the end of its value.
std::optional<YamlEditor::Span> YamlEditor::entry_span(const Yaml& map,
                                                       const std::string& key) const {
  const Yaml& name = map.key(key);
  const Yaml& value = *map.find(key);
  Span span{offset_of(name), offset_of(name)};
  const bool is_known = !name.is_shared && !holds_shared(value) && pass_entry(span, name, value);
  return is_known ? std::optional(span) : std::nullopt;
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
    moved_comments_.emplace(line, fmt::format("{:{}}{}{}", "", first - line, comment, new_line(0)));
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
  // The line break before the span goes too, so that a line can still be added after it.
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
  // A new key is quoted if the first one is, so that JSON stays JSON.
  const std::string entry = (map.keys.at(0).is_quoted ? '"' + key + '"' : key) + ":" + rest;
  if (!is_flow(map)) {
    const std::size_t end = block_end(map);
    change(end, end, new_line(map.column - 1) + entry);
    return true;
  }
  Span whole{offset_of(map), offset_of(map)};
  if (!pass_value(whole, map)) {
    return false;
  }
  const std::size_t end = whole.inside_end;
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

std::string YamlEditor::finish() && {
  // A comment's line may itself begin inside a value that is removed.
  for (auto later = changes_.rbegin(); later != changes_.rend(); ++later) {
    const auto [begin, end] = later->first;
    for (auto inside = moved_comments_.upper_bound(begin);
         inside != moved_comments_.end() && inside->first < end;) {
      auto comment = moved_comments_.extract(inside++);
      comment.key() = line_begin(begin);
      moved_comments_.insert(std::move(comment));
    }
  }
  for (auto& [line, comment] : moved_comments_) {
    change(line, line, std::move(comment));
  }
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
