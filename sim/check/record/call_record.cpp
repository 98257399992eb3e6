#include "sim/check/record/call_record.h"

#include <algorithm>

#include "broker/base/text.h"

namespace cuvee::sim::check {

std::vector<std::string> CallRecord::path() const {
  std::vector<std::string> parts = split(request().path(), '/');
  std::ranges::transform(parts, parts.begin(), url_decode);
  return parts;
}

bool CallRecord::gets(std::string_view part) const {
  const HttpRequest asked = request();
  return call.method == "GET" && asked.path().starts_with('/') && asked.path().substr(1) == part;
}

std::optional<TableMention> CallRecord::debugged_table(const MentionReader& reader) const {
  const std::vector<std::string> parts = path();
  if (call.method != "GET" || parts.size() != 3 || parts[0] != "debug") {
    return std::nullopt;
  }
  std::vector<TableMention> tables;
  if (parts[1] == "timeBoundary") {
    tables = {reader.of_name(std::string(raw_table_name(parts[2])), call.database)};
  } else if (parts[1] == "routingTable" && parts[2] != "sql") {
    tables = {reader.of_name(parts[2], call.database)};
  } else if (parts[1] == "routingTable") {
    tables = reader.of_query({request().parameter("query").value_or(""), call.database}, {});
  }
  const bool is_plain = tables.size() == 1 && !tables[0].call && !tables[0].is_system_table();
  return is_plain ? std::optional(tables[0]) : std::nullopt;
}

}  // namespace cuvee::sim::check
