#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <sstream>
#include <utility>

#include "broker/base/utf8.h"
#include "sim/format/yaml/source_text.h"
#include "sim/format/yaml/yaml.h"

namespace cuvee::sim {
namespace {

constexpr std::size_t yaml_depth_max = 100;
/// Roughly the memory that all anchors and aliases of a file may copy.
constexpr std::size_t aliased_bytes_max = 64 << 20;
/// The parser reads all of a flow collection before it tells of its first value, and so before its
/// depth can be refused. Brackets in text count here too, so the bound is far above that on depth.
constexpr std::ptrdiff_t open_brackets_max = 100'000;

void mark_shared(Yaml& value) {
  value.is_shared = true;
  std::ranges::for_each(value.keys, mark_shared);
  std::ranges::for_each(value.items, mark_shared);
}

/// Builds the tree from the parser's events. Throwing is the only way to stop the parser.
class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::shared_ptr<const SourceText> source) : source_(std::move(source)) {
    root.source = source_;
    root.line = root.column = 1;
  }

  Yaml root;
  YAML::Mark last_mark;  ///< Where the last value began.

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(has_begun_, true)) {
      throw YAML::Exception(mark, "a file holds one YAML document, and this is past its end");
    }
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(make(Yaml::Kind::null, mark), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      throw YAML::Exception(mark, "an alias cannot stand inside its own anchor");
    }
    charge(found->second, open_.size(), mark);
    add(found->second, YAML::NullAnchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Yaml scalar = make(Yaml::Kind::scalar, mark);
    if (utf8_prefix(value).size() < value.size()) {
      throw YAML::Exception(mark, std::string(not_utf8_message));
    }
    scalar.text = value;
    scalar.is_quoted = tag == "!" || tag.ends_with(":str");
    add(std::move(scalar), anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(Yaml::Kind::list, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(Yaml::Kind::map, mark, anchor);
  }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Yaml value;
    YAML::anchor_t anchor;
    std::set<std::string> keys;
  };

  static YAML::Mark mark_of(const Yaml& value) {
    YAML::Mark mark;
    mark.line = value.line - 1;
    mark.column = value.column - 1;
    return mark;
  }

  [[nodiscard]] Yaml make(Yaml::Kind kind, const YAML::Mark& mark) {
    last_mark = mark;
    return {.kind = kind, .source = source_, .line = mark.line + 1, .column = mark.column + 1};
  }

  void charge(const Yaml& value, std::size_t depth, const YAML::Mark& mark) {
    check_depth(depth, mark);
    aliased_bytes_ += sizeof(Yaml) + value.text.size();
    if (aliased_bytes_ > aliased_bytes_max) {
      throw YAML::Exception(mark,
                            fmt::format("aliases expand to over {} MB", aliased_bytes_max >> 20));
    }
    for (const auto* children : {&value.keys, &value.items}) {
      for (const Yaml& child : *children) {
        charge(child, depth + 1, mark);
      }
    }
  }

  static void check_depth(std::size_t depth, const YAML::Mark& mark) {
    if (depth > yaml_depth_max) {
      throw YAML::Exception(mark, fmt::format("values are nested over {} deep", yaml_depth_max));
    }
  }

  void open(Yaml::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    check_depth(open_.size(), mark);
    open_.push_back({make(kind, mark), anchor, {}});
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    if (closed.keys.contains("<<")) {
      expand_merge_key(closed);
    }
    add(std::move(closed.value), closed.anchor);
  }

  static void expand_merge_key(Open& map) {
    Yaml merged = std::move(*map.value.find("<<"));
    map.value.erase("<<");
    for (Yaml& other : merged.kind == Yaml::Kind::list ? merged.items : std::span(&merged, 1)) {
      if (other.kind != Yaml::Kind::map) {
        throw YAML::Exception(mark_of(other), "'<<' takes a map, or a list of maps");
      }
      for (std::size_t index = 0; index < other.keys.size(); ++index) {
        if (map.keys.insert(other.keys[index].text).second) {
          map.value.keys.push_back(std::move(other.keys[index]));
          map.value.items.push_back(std::move(other.items[index]));
        }
      }
    }
  }

  void add(Yaml value, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      charge(value, 0, mark_of(value));
      mark_shared(value);
      anchors_[anchor] = value;
    }
    if (open_.empty()) {
      root = std::move(value);
      return;
    }
    Yaml& parent = open_.back().value;
    if (parent.kind == Yaml::Kind::map && parent.keys.size() == parent.items.size()) {
      add_key(std::move(value));
      return;
    }
    if (parent.kind == Yaml::Kind::map && value.kind == Yaml::Kind::null) {
      // The parser puts a missing value at whatever comes next.
      value.line = parent.keys.back().line;
      value.column = parent.keys.back().column;
    }
    parent.items.push_back(std::move(value));
  }

  void add_key(Yaml key) {
    if (key.kind != Yaml::Kind::scalar) {
      throw YAML::Exception(mark_of(key), "a key must be text; put it in quotes");
    }
    if (!open_.back().keys.insert(key.text).second) {
      throw YAML::Exception(mark_of(key), fmt::format("the key '{}' is given twice", key.text));
    }
    open_.back().value.keys.push_back(std::move(key));
  }

  std::shared_ptr<const SourceText> source_;
  bool has_begun_ = false;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Yaml> anchors_;
  std::size_t aliased_bytes_ = 0;
};

/// Adds the usual cause to the parser's message.
std::string explain_syntax_error(const std::string& message, const Place& place) {
  if (place.source.find('\t') < place.source.find_first_not_of(" \t")) {
    return "not valid YAML: indent with spaces, not tabs";
  }
  constexpr std::pair<std::string_view, std::string_view> hints[] = {
      {"illegal map value", "check the indentation, and put text that holds ': ' in quotes"},
      {"illegal block entry", "check the indentation, and that each '[' and '{' above is closed"},
      {"in scalar", "a quote from here on is not closed"},
      {"flow", "check that each '[' and '{' is closed"},
      {"end of", "check the indentation and the quotes"},
      {"anchor", "put text that begins with '*' or '&' in quotes"},
  };
  const auto* hint = std::ranges::find_if(hints, [&message](const auto& entry) {
    return message.find(entry.first) != std::string::npos;
  });
  return fmt::format("not valid YAML: {}{}{}", message, hint != std::end(hints) ? "; " : "",
                     hint != std::end(hints) ? hint->second : "");
}

Read<> check_before_parsing(const SourceText& source) {
  std::ptrdiff_t open = 0;
  int line = 1;
  for (const char letter : source.text()) {
    line += letter == '\n' ? 1 : 0;
    open += letter == '[' || letter == '{' ? 1 : 0;
    open -= open > 0 && (letter == ']' || letter == '}') ? 1 : 0;
    if (letter == '\0') {
      return Mistake{{source.path(), line, 1}, std::string(not_utf8_message)};
    }
    if (open > open_brackets_max) {
      return Mistake{source.place_at(line, 1),
                     fmt::format("values are nested over {} deep", yaml_depth_max)};
    }
  }
  return {};
}

}  // namespace

Read<Yaml> parse_yaml(std::string_view text, std::string path, FileSource files) {
  const auto source = std::make_shared<const SourceText>(text, std::move(path), std::move(files));
  CUVEE_TRY(check_before_parsing(*source));
  TreeBuilder builder(source);
  try {
    // The parser takes an unclosed quote as closed by the end of the file, unless something stands
    // on the last line.
    std::istringstream input(source->text() + (source->text().ends_with('\n') ? "#" : "\n#"));
    YAML::Parser parser(input);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    const bool is_syntax = dynamic_cast<const YAML::ParserException*>(&error) != nullptr;
    const bool is_past_end = error.mark.line >= source->line_count();
    const YAML::Mark mark = is_past_end ? builder.last_mark : error.mark;
    Place place = source->place_at(std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1);
    std::string message = is_syntax ? explain_syntax_error(error.msg, place) : error.msg;
    return mistake_at(std::move(place), std::move(message));
  }
  return std::move(builder.root);
}

}  // namespace cuvee::sim
