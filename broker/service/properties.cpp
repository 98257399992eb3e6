#include "broker/service/properties.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

namespace cuvee {

PropertyReader::PropertyReader(const BrokerProperties& properties) {
  for (const auto& [key, value] : properties) {
    Entry entry{.key = key, .value = value};
    absl::StripAsciiWhitespace(&entry.value);
    entries_.emplace(relax(key), std::move(entry));
  }
}

std::string PropertyReader::relax(std::string_view key) {
  std::string relaxed(key);
  std::erase_if(relaxed, [](char letter) { return letter == '-' || letter == '_'; });
  absl::AsciiStrToLower(&relaxed);
  return relaxed;
}

std::optional<std::string> PropertyReader::text(std::string_view key) {
  const Entry* best = nullptr;
  for (auto [at, end] = entries_.equal_range(relax(key)); at != end; ++at) {
    at->second.is_read = true;
    // The exact spelling wins, so that the clusters us-1 and us_1 stay apart.
    if (best == nullptr || at->second.key == key) {
      best = &at->second;
    }
  }
  if (best == nullptr || best->value.empty()) {
    return std::nullopt;
  }
  return best->value;
}

std::vector<std::string> PropertyReader::list(std::string_view key) {
  std::vector<std::string> items =
      absl::StrSplit(text(key).value_or(""), ',', absl::SkipWhitespace());
  for (std::string& item : items) {
    absl::StripAsciiWhitespace(&item);
  }
  return items;
}

Result<bool> PropertyReader::flag(std::string_view key, bool absent) {
  const std::optional<std::string> value = text(key);
  if (!value) {
    return absent;
  }
  const bool is_true = absl::EqualsIgnoreCase(*value, "true");
  if (!is_true && !absl::EqualsIgnoreCase(*value, "false")) {
    return invalid(fmt::format("{} must be true or false, not '{}'", key, *value));
  }
  return is_true;
}

Result<std::int64_t> PropertyReader::number(std::string_view key, std::int64_t absent,
                                            std::int64_t low, std::int64_t high) {
  const std::optional<std::string> value = text(key);
  if (!value) {
    return absent;
  }
  std::int64_t parsed = 0;
  if (!absl::SimpleAtoi(*value, &parsed) || parsed < low || parsed > high) {
    return invalid(
        fmt::format("{} must be a whole number from {} to {}, not '{}'", key, low, high, *value));
  }
  return parsed;
}

BrokerProperties PropertyReader::unread() const {
  BrokerProperties rest;
  for (const auto& [relaxed, entry] : entries_) {
    if (!entry.is_read) {
      rest.emplace(entry.key, entry.value);
    }
  }
  return rest;
}

}  // namespace cuvee
