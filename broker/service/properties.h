#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/service/config.h"

namespace cuvee {

/// Looks keys up as Pinot does, and remembers which were never asked for.
class PropertyReader {
 public:
  explicit PropertyReader(const BrokerProperties& properties);

  /// The spelling under which two keys are the same key.
  [[nodiscard]] static std::string relax(std::string_view key);

  /// The key's value, trimmed. Nothing if it is absent or blank.
  [[nodiscard]] std::optional<std::string> text(std::string_view key);
  /// The key's value split at commas. Items are trimmed, and blank items are left out.
  [[nodiscard]] std::vector<std::string> list(std::string_view key);
  [[nodiscard]] Result<bool> flag(std::string_view key, bool absent);
  [[nodiscard]] Result<std::int64_t> number(std::string_view key, std::int64_t absent,
                                            std::int64_t low, std::int64_t high);

  /// The entries that nobody has read, as they were spelled.
  [[nodiscard]] BrokerProperties unread() const;

 private:
  struct Entry {
    std::string key;
    std::string value;
    bool is_read = false;
  };

  std::multimap<std::string, Entry> entries_;  ///< By relaxed key.
};

}  // namespace cuvee
