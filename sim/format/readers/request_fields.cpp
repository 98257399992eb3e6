#include "sim/format/readers/request_fields.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "broker/base/text.h"
#include "sim/faults/words.h"
#include "sim/format/readers/fields.h"

namespace cuvee::sim {

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](char letter) { return absl::ascii_iscntrl(letter); });
}

Read<std::string> as_header_value(const Yaml& value) {
  if (has_control_character(value.text)) {
    return value.mistake("a header's value must be one line of text");
  }
  return as_text(value);
}

Read<Settings> as_headers(const Yaml& headers) {
  for (std::size_t index = 0; index < headers.keys.size(); ++index) {
    const Yaml& name = headers.keys[index];
    if (name.text.empty() || has_control_character(name.text) ||
        name.text.find_first_of(" :") != std::string::npos) {
      return name.mistake("a header's name is one word, without a colon");
    }
    CUVEE_TRY(as_header_value(headers.items[index]));
  }
  return as_settings(headers);
}

/// Options are sent as "name=value;name=value", which has no escapes.
Read<Settings> as_query_options(const Yaml& options) {
  for (std::size_t index = 0; index < options.keys.size(); ++index) {
    if (options.keys[index].text.find_first_of(";=") != std::string::npos ||
        options.items[index].text.find(';') != std::string::npos) {
      return options.keys[index].mistake("an option cannot hold ';'; use SET in the query");
    }
  }
  return as_settings(options);
}

Read<std::string> as_model(Status (*check)(const std::string&), const Yaml& value) {
  CUVEE_ASSIGN(std::string model, as_text(value));
  // A reference has no value until the run.
  const Status checked =
      model.empty() || model.find("${") != std::string::npos ? Status() : check(model);
  if (!checked) {
    return value.mistake("SQLite refuses the model: " + checked.error().message);
  }
  return model;
}

Read<std::string> as_body(const Yaml& value) {
  if (value.kind == Yaml::Kind::list || value.kind == Yaml::Kind::map) {
    return dump_json(to_json(value));
  }
  return value.text;
}

Read<> read_request_line(const Yaml& line, HttpStep& request) {
  CUVEE_ASSIGN(const std::string text, as_text(line));
  const std::size_t space = std::min(text.find(' '), text.size());
  request.method = text.substr(0, space);
  request.path = trim(std::string_view(text).substr(space));
  const std::vector<std::string> methods = {"GET",  "POST",  "PUT",    "DELETE",
                                            "HEAD", "PATCH", "OPTIONS"};
  if (!request.path.starts_with('/')) {
    return line.mistake("write a method and a path, such as 'GET /tables'");
  }
  if (std::ranges::count(methods, request.method) == 0) {
    return line.mistake(unknown("method", request.method, methods));
  }
  return {};
}

}  // namespace cuvee::sim
