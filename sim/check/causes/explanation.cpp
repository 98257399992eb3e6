#include "sim/check/causes/explanation.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "broker/base/text.h"

namespace cuvee::sim::check {

std::optional<std::string> text_between(std::string_view message, std::string_view opening,
                                        std::string_view closing) {
  const std::size_t at = message.rfind(opening);
  if (at == std::string_view::npos) {
    return std::nullopt;
  }
  message.remove_prefix(at + opening.size());
  return std::string(message.substr(0, message.find(closing)));
}

std::vector<std::string> split_names(std::string_view list) {
  return absl::StrSplit(to_absl(list), ", ", absl::SkipEmpty());
}

std::optional<std::string> named_cluster(std::string_view message) {
  const std::optional<std::string> name = text_between(message, "cluster '", "'");
  return name ? name : text_between(message, "Cluster '", "'");
}

std::vector<SourceTable> named_sources(const Circumstances& run, std::string_view message) {
  const std::optional<std::string> cluster = named_cluster(message);
  std::vector<std::string> tables = absl::StrSplit(to_absl(message), absl::ByAnyChar(" ,:'"));
  std::erase_if(tables, [](const std::string& word) { return !table_type_of(word); });
  std::vector<SourceTable> sources = run.sources();
  std::erase_if(sources, [&](const SourceTable& source) {
    return (cluster && source.cluster != *cluster) ||
           (!tables.empty() && std::ranges::count(tables, source.table) == 0);
  });
  return sources;
}

}  // namespace cuvee::sim::check
