#pragma once

#include <string>
#include <string_view>

#include "sim/format/step.h"
#include "sim/format/yaml/yaml.h"

// Readers of the parts of a query or a request. They refuse what HTTP could not carry as it is.

namespace cuvee::sim {

[[nodiscard]] bool has_control_character(std::string_view text);

[[nodiscard]] Read<std::string> as_header_value(const Yaml& value);
[[nodiscard]] Read<Settings> as_headers(const Yaml& headers);
[[nodiscard]] Read<Settings> as_query_options(const Yaml& options);
/// Reads SQL that SQLite can parse.
[[nodiscard]] Read<std::string> as_model(Status (*check)(const std::string&), const Yaml& value);
/// Reads a scalar as its text, and any other value as JSON.
[[nodiscard]] Read<std::string> as_body(const Yaml& value);
/// Reads "METHOD PATH".
[[nodiscard]] Read<> read_request_line(const Yaml& line, HttpStep& request);

}  // namespace cuvee::sim
