#include "broker/helix/record.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include "broker/base/error_prefix.h"
#include "broker/base/gzip.h"
#include "broker/base/json.h"
#include "broker/data/json_writer.h"

namespace cuvee {
namespace {

/// This is twice the values of a table of half a million segments with three replicas.
constexpr std::size_t record_values_max = 4'000'000;

/// Fills a record straight from the parser's events: a tree of JSON would cost several times more.
class RecordReader {
 public:
  RecordReader(Record& record, const MapFieldSink& sink) : record_(record), sink_(sink) {}
  [[nodiscard]] const std::string& problem() const { return problem_; }

  bool null() { return depth_ > 0 || misplaced(); }
  bool boolean(bool value) { return leaf(value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return leaf(std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) { return leaf(std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) { return leaf(text); }
  bool string(const std::string& text) { return leaf(text); }
  bool binary(const Json::binary_t& /*bytes*/) { return misplaced(); }

  bool key(const std::string& name) {
    key_ = name;
    if (depth_ == 1) {
      section_ = name == "id"             ? Section::id
                 : name == "simpleFields" ? Section::simple
                 : name == "mapFields"    ? Section::maps
                 : name == "listFields"   ? Section::lists
                                          : Section::unknown;
    }
    return true;
  }

  bool start_object(std::size_t /*size*/) {
    ++depth_;
    if (depth_ == 3 && section_ == Section::maps) {
      // Records are written in order, so the end is the place to look first.
      map_ = &record_.map_fields.try_emplace(record_.map_fields.end(), key_)->second;
      return count();
    }
    return depth_ == 1 || (depth_ == 2 && section_ != Section::id) || skipped();
  }
  bool start_array(std::size_t /*size*/) {
    ++depth_;
    if (depth_ == 3 && section_ == Section::lists) {
      list_ = &record_.list_fields[key_];
      return count();
    }
    return skipped();
  }
  bool end_object() {
    if (depth_-- == 3 && section_ == Section::maps && sink_) {
      const auto field = record_.map_fields.extract(record_.map_fields.begin());
      if (const Status taken = sink_(field.key(), field.mapped()); !taken) {
        problem_ = taken.error().message;
      }
    }
    return problem_.empty();
  }
  bool end_array() { return --depth_, true; }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) {
    problem_ = fmt::format("it is not JSON, at byte {}", position);
    return false;
  }

 private:
  enum class Section { none, id, simple, maps, lists, unknown };

  bool leaf(const std::string& text) {
    if (depth_ == 1 && section_ == Section::id) {
      record_.id = text;
    } else if (depth_ == 2 && section_ == Section::simple) {
      record_.simple_fields.insert_or_assign(record_.simple_fields.end(), key_, text);
    } else if (depth_ == 3 && section_ == Section::maps) {
      map_->insert_or_assign(map_->end(), key_, text);
    } else if (depth_ == 3 && section_ == Section::lists) {
      list_->push_back(text);
    } else {
      return skipped();
    }
    return count();
  }

  bool count() {
    if (++values_ > record_values_max) {
      problem_ = fmt::format("it has more than {} values", record_values_max);
    }
    return problem_.empty();
  }

  bool skipped() { return section_ == Section::unknown || misplaced(); }
  bool misplaced() {
    problem_ = section_ == Section::none ? "it is not a JSON object"
                                         : fmt::format("'{}' has the wrong type", key_);
    return false;
  }

  Record& record_;
  const MapFieldSink& sink_;
  std::size_t depth_ = 0;
  std::size_t values_ = 0;
  Section section_ = Section::none;
  std::string key_;
  StringMap* map_ = nullptr;
  std::vector<std::string>* list_ = nullptr;
  std::string problem_;
};

void write_field(JsonWriter& out, const std::string& text) { out.string(text); }

void write_field(JsonWriter& out, const std::vector<std::string>& list) { out.strings(list); }

template <class T>
void write_field(JsonWriter& out, const NameMap<T>& map) {
  out.open('{');
  for (const auto& [key, value] : map) {
    write_field(out.key(key), value);
  }
  out.close('}');
}

}  // namespace

std::string_view Record::text(std::string_view key) const {
  const auto found = simple_fields.find(key);
  return found == simple_fields.end() ? std::string_view() : found->second;
}

bool Record::flag(std::string_view key, bool when_absent) const {
  const auto found = simple_fields.find(key);
  return found == simple_fields.end() ? when_absent : absl::EqualsIgnoreCase(found->second, "true");
}

Result<std::optional<std::int64_t>> Record::integer(std::string_view key) const {
  const auto found = simple_fields.find(key);
  if (found == simple_fields.end()) {
    return std::nullopt;
  }
  std::int64_t value = 0;
  if (!absl::SimpleAtoi(found->second, &value)) {
    return invalid(fmt::format("'{}' of '{}' is '{}', not an integer", key, id, found->second));
  }
  return value;
}

Result<Record> decode_record(std::string_view bytes) { return decode_record(bytes, {}); }

Result<Record> decode_record(std::string_view bytes, const MapFieldSink& sink) {
  std::string inflated;
  if (is_gzip(bytes)) {
    CUVEE_ASSIGN(inflated, gunzip(bytes, record_inflated_size_max));
    bytes = inflated;
  }
  Record record;
  RecordReader reader(record, sink);
  if (!Json::sax_parse(bytes, &reader)) {
    return invalid("not a Helix record: " + reader.problem());
  }
  return record;
}

std::string encode_record(const Record& record) {
  JsonWriter out;
  out.open('{');
  out.key("id").string(record.id);
  write_field(out.key("simpleFields"), record.simple_fields);
  write_field(out.key("mapFields"), record.map_fields);
  write_field(out.key("listFields"), record.list_fields);
  out.close('}');
  std::string text = out.take();
  return text.size() > record_plain_size_max || record.flag("enableCompression") ? gzip(text)
                                                                                 : std::move(text);
}

Result<Json> json_field(const Record& record, std::string_view key) {
  const std::string_view text = record.text(key);
  return text.empty() ? Json()
                      : prefixed(parse_json(text, json_values_from_peer_max), "'{}' of '{}': ", key,
                                 record.id);
}

}  // namespace cuvee
