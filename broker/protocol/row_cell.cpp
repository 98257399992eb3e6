#include "broker/protocol/row_cell.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "broker/protocol/json_slices.h"
#include "broker/protocol/text.h"
#include "broker/protocol/utf8.h"

namespace cuvee {

namespace {

constexpr int pinot_string_length_max = 512;

/// Reads the cells of one field.
class FieldReader {
 public:
  FieldReader(const Field& field, const CellHabits& habits, const RowOptions& options)
      : field_(field), element_(element_type(field.type)), habits_(habits), options_(options) {}

  Result<Value> from_text(std::string_view text) {
    if (!is_array(field_.type)) {
      return scalar(text);
    }
    if (text.starts_with('[') && check_json(text)) {
      return from_json(trim(text));
    }
    for (const std::string& part : split(text, options_.element_delimiter)) {
      CUVEE_TRY(keep(scalar(options_.as_pinot_ingests ? std::string_view(part) : trim(part))));
    }
    return kept();
  }

  Result<Value> from_json(std::string_view json) {
    if (json.starts_with('[') && element_ != Type::json) {
      for (std::string_view rest = json_inside(json); !trim(rest).empty();) {
        CUVEE_TRY(keep(json_scalar(take_json_value(rest))));
      }
    } else if (json.starts_with('"') && !options_.as_pinot_ingests) {
      return from_text(json_string_text(json));
    } else {
      CUVEE_TRY(keep(json_scalar(json)));
    }
    return kept();
  }

  [[nodiscard]] Result<Value> judge(Result<Value> value) const {
    if (value) {
      return value;
    }
    if (options_.bad_cells_are_null) {
      return Value::null(field_.type);
    }
    return invalid(fmt::format("column '{}' ({}): {}", field_.name, to_string(field_.type),
                               value.error().message));
  }

 private:
  [[nodiscard]] Result<Value> json_scalar(std::string_view json) const {
    if (json == "null") {
      return Value::null(element_);
    }
    if (json.starts_with('"')) {
      return scalar(json_string_text(json));
    }
    if (json.starts_with('{') || json.starts_with('[')) {
      return scalar(minify_json(json));
    }
    // JSON's own numbers leave no doubt about their point.
    return read_spelled_value(element_, json, {.decimal_point = true});
  }

  [[nodiscard]] Result<Value> scalar(std::string_view text) const {
    if (element_ == Type::string) {
      text = utf8_prefix(text.substr(0, text.find('\0')),
                         field_.max_length.value_or(pinot_string_length_max));
    }
    return means_null(trim(text)) ? Value::null(element_)
                                  : read_spelled_value(element_, text, habits_);
  }

  [[nodiscard]] bool means_null(std::string_view text) const {
    if (element_ == Type::string || options_.as_pinot_ingests) {
      return false;
    }
    return (text.empty() && element_ != Type::bytes) || text == "\\N" || text == "NA" ||
           equals_ignoring_case(text, "N/A") ||
           (element_ != Type::json && equals_ignoring_case(text, "null"));
  }

  Status keep(Result<Value> element) {
    if (!element) {
      return element.error();
    }
    if (!element->is_null()) {
      elements_.push_back(std::move(*element));
    }
    return {};
  }

  Result<Value> kept() {
    if (elements_.empty()) {
      return Value::null(field_.type);
    }
    if (is_array(field_.type)) {
      return Value::array(field_.type, std::move(elements_));
    }
    if (elements_.size() > 1) {
      return invalid(fmt::format("it takes one value, not a list of {}", elements_.size()));
    }
    return std::move(elements_.front());
  }

  const Field& field_;
  Type element_;
  const CellHabits& habits_;
  const RowOptions& options_;
  std::vector<Value> elements_;
};

std::string folded_name(std::string_view name) {
  std::string folded = to_lower(name);
  std::erase_if(folded, [](char letter) {
    return letter == '_' || letter == '-' || absl::ascii_isspace(letter);
  });
  return folded;
}

}  // namespace

Result<Value> read_text_cell(const Field& field, std::string_view text, const CellHabits& habits,
                             const RowOptions& options) {
  FieldReader reader(field, habits, options);
  return reader.judge(reader.from_text(text));
}

Result<Value> read_json_cell(const Field& field, std::string_view json, const RowOptions& options) {
  const CellHabits none;
  FieldReader reader(field, none, options);
  return reader.judge(reader.from_json(json));
}

std::optional<std::size_t> match_field(const Schema& schema, std::string_view name) {
  if (const Field* exact = schema.find(name)) {
    return exact - schema.fields.data();
  }
  const std::string folded = folded_name(name);
  const auto fits = [&](const Field& field) { return folded_name(field.name) == folded; };
  if (folded.empty() || std::ranges::count_if(schema.fields, fits) != 1) {
    return std::nullopt;
  }
  return std::ranges::find_if(schema.fields, fits) - schema.fields.begin();
}

std::string list_field_names(const Schema& schema) {
  std::string names;
  for (const Field& field : schema.fields) {
    names += (names.empty() ? "" : ", ") + field.name;
  }
  return names;
}

}  // namespace cuvee
