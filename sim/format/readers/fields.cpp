#include "sim/format/readers/fields.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "fakes/rows/row_cell.h"
#include "sim/faults/words.h"

namespace cuvee::sim {
namespace {

std::string_view describe(const Yaml& value) {
  constexpr std::string_view kinds[] = {"nothing", "text", "a list", "a map"};
  return kinds[static_cast<int>(value.kind)];
}

}  // namespace

Read<> check_map(const Yaml& value, std::string_view what) {
  if (value.kind != Yaml::Kind::map && value.kind != Yaml::Kind::null) {
    return value.mistake(fmt::format("{} must be a map, but this is {}", what, describe(value)));
  }
  return {};
}

Read<> check_keys(const Yaml& value, std::string_view what, const std::vector<std::string>& keys) {
  CUVEE_TRY(check_map(value, what));
  for (const Yaml& key : value.keys) {
    if (std::ranges::find(keys, key.text) == keys.end()) {
      return key.mistake(fmt::format("in {}: {}", what, unknown("key", key.text, keys)));
    }
  }
  return {};
}

Read<const Yaml*> either_key(const Yaml& map, std::string_view first, std::string_view second) {
  if (map.find(first) != nullptr && map.find(second) != nullptr) {
    return map.key(second).mistake(fmt::format("give '{}' or '{}', not both", first, second));
  }
  return map.find(first) != nullptr ? map.find(first) : map.find(second);
}

Read<std::span<const Yaml>> as_items(const Yaml& value) {
  if (value.kind == Yaml::Kind::map) {
    return value.mistake("expected a list, but this is a map");
  }
  return value.kind == Yaml::Kind::scalar ? std::span(&value, 1) : std::span(value.items);
}

Read<std::string> as_text(const Yaml& value) {
  if (value.kind != Yaml::Kind::scalar) {
    return value.mistake(fmt::format("expected text, but this is {}{}", describe(value),
                                     value.kind == Yaml::Kind::null ? "" : "; put it in quotes"));
  }
  return value.text;
}

Read<std::string> as_name(const Yaml& value) {
  if (value.text.empty() || !std::ranges::all_of(value.text, [](char letter) {
        return absl::ascii_isalnum(letter) || letter == '_' || letter == '-';
      })) {
    return value.mistake("a name is made of letters, digits, '-' and '_'");
  }
  return value.text;
}

Read<std::vector<std::string>> as_texts(const Yaml& value) {
  CUVEE_ASSIGN(const auto items, as_items(value));
  std::vector<std::string> texts;
  for (const Yaml& item : items) {
    CUVEE_ASSIGN(texts.emplace_back(), as_text(item));
  }
  return texts;
}

Read<Settings> as_settings(const Yaml& value) {
  CUVEE_TRY(check_map(value, "a set of names and values"));
  Settings settings;
  for (std::size_t index = 0; index < value.keys.size(); ++index) {
    CUVEE_ASSIGN(settings[value.keys[index].text], as_text(value.items[index]));
  }
  return settings;
}

Read<bool> as_flag(const Yaml& value) {
  const Result<Value> flag = read_spelled_value(Type::boolean, value.text, {});
  if (!flag) {
    return value.mistake("expected true or false");
  }
  return flag->as_integer() != 0;
}

Read<Duration> as_duration(const Yaml& value) {
  CUVEE_ASSIGN(const std::string text, as_text(value));
  return located(value, parse_duration(text));
}

std::function<Read<int>(const Yaml&)> as_int(int low, int high) {
  return [low, high](const Yaml& value) -> Read<int> {
    if (value.kind != Yaml::Kind::scalar) {
      return value.mistake(fmt::format("expected a number, but this is {}", describe(value)));
    }
    CUVEE_ASSIGN(const std::int64_t whole, located(value, parse_int(value.text, low, high)));
    return static_cast<int>(whole);
  };
}

Mistake unknown_type(const Yaml& value) {
  std::vector<std::string> names;
  for (int number = 0; number <= static_cast<int>(Type::bytes_array); ++number) {
    if (const auto type = static_cast<Type>(number); is_column_type(type)) {
      names.emplace_back(to_string(type));
    }
  }
  return value.mistake(unknown("type", value.text, names));
}

Json to_json(const Yaml& value) {
  if (value.kind == Yaml::Kind::null) {
    return nullptr;
  }
  if (value.kind == Yaml::Kind::scalar) {
    Json plain = value.is_quoted ? Json() : Json::parse(value.text, nullptr, false);
    return plain.is_number() || plain.is_boolean() ? plain : Json(value.text);
  }
  Json json = value.kind == Yaml::Kind::map ? Json::object() : Json::array();
  for (std::size_t index = 0; index < value.items.size(); ++index) {
    (json.is_object() ? json[value.keys[index].text] : json[index]) = to_json(value.items[index]);
  }
  return json;
}

Read<std::string> as_file_content(const Yaml& value) {
  CUVEE_TRY(as_text(value));
  return located(value, value.read_file());
}

}  // namespace cuvee::sim
