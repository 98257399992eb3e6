#include "sim/format/yaml/yaml.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "sim/format/yaml/source_text.h"

namespace cuvee::sim {

const Yaml* Yaml::find(std::string_view key) const {
  const auto found = std::ranges::find(keys, key, &Yaml::text);
  return found != keys.end() ? &items[found - keys.begin()] : nullptr;
}

Yaml* Yaml::find(std::string_view key) { return const_cast<Yaml*>(std::as_const(*this).find(key)); }

const Yaml& Yaml::key(std::string_view name) const { return keys[find(name) - items.data()]; }

void Yaml::erase(std::string_view key) {
  if (const Yaml* value = find(key)) {
    const std::ptrdiff_t index = value - items.data();
    keys.erase(keys.begin() + index);
    items.erase(items.begin() + index);
  }
}

Place Yaml::place() const { return source->place_at(line, column); }

Place Yaml::block() const { return source->block_at(line, column); }

Mistake Yaml::mistake(std::string message, std::size_t offset) const {
  Place at = place();
  // The offset can be followed only where the text stands in the line as it is.
  if (const std::size_t start = at.source.find(text, column - 1);
      offset > 0 && start != std::string::npos) {
    at.column = static_cast<int>(start + offset) + 1;
  }
  return mistake_at(std::move(at), std::move(message));
}

std::string Yaml::as_path() const {
  return (std::filesystem::path(source->path()).parent_path() / text).string();
}

Result<std::string> Yaml::read_file() const { return source->read_file(as_path()); }

}  // namespace cuvee::sim
