#include "sim/format/credentials.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <set>
#include <string_view>

namespace cuvee::sim {
namespace {

constexpr std::string_view credential_keys[] = {"api-key", "api_key",  "apikey", "authorization",
                                                "cookie",  "password", "secret", "token"};

class Masker {
 public:
  explicit Masker(std::string& text) : text_(text), lower_(absl::AsciiStrToLower(text)) {}

  void mask_all() {
    for (const std::string_view key : credential_keys) {
      for (std::size_t at = 0; (at = find(key, at)) < lower_.size();) {
        const std::size_t colon = skip("\"' ", at + key.size());
        at = letter_at(colon) == ':' ? mask_value(colon + 1) : colon;
      }
    }
    for (std::size_t at = 0; !aliases_.empty() && (at = find("&", at)) < lower_.size();) {
      const std::string_view anchor = name_at(++at);
      at = aliases_.contains(anchor) ? mask_value(at + anchor.size()) : at + anchor.size();
    }
  }

 private:
  [[nodiscard]] char letter_at(std::size_t at) const { return lower_.c_str()[at]; }
  [[nodiscard]] std::size_t find(std::string_view part, std::size_t from) const {
    return std::min(lower_.find(part, from), lower_.size());
  }
  [[nodiscard]] std::size_t skip(std::string_view letters, std::size_t from) const {
    return std::min(lower_.find_first_not_of(letters, from), lower_.size());
  }
  [[nodiscard]] std::string_view name_at(std::size_t at) const {
    return std::string_view(lower_).substr(at, lower_.find_first_of(" \t\r\n,]}", at) - at);
  }
  [[nodiscard]] std::size_t line_start(std::size_t at) const {
    return lower_.rfind('\n', at - 1) + 1;
  }

  /// Finds the quote that closes the one at `open`.
  [[nodiscard]] std::size_t closing_quote(std::size_t open) const {
    const char quote = lower_[open];
    std::size_t at = open + 1;
    while (at < lower_.size()) {
      const bool is_escape =
          quote == '"' ? lower_[at] == '\\' : lower_[at] == quote && letter_at(at + 1) == quote;
      if (!is_escape && lower_[at] == quote) {
        break;
      }
      at += is_escape ? 2 : 1;
    }
    return at;
  }

  /// Masks to the end of the line on which the value ends, and says where that is.
  std::size_t mask_value(std::size_t from) {
    std::size_t value = skip(" \t\r\n", from);
    while (letter_at(value) == '#') {
      value = skip(" \t\r\n", find("\n", value));
    }
    const char first = letter_at(value);
    std::size_t end = find("\n", first == '"' || first == '\'' ? closing_quote(value) : value);
    const std::size_t key_line = line_start(from);
    const std::size_t key_indent = skip(" -", key_line) - key_line;
    for (std::size_t next = 0;
         (next = skip(" \t\r\n", end)) < lower_.size() && next - line_start(next) > key_indent;) {
      end = find("\n", next);
    }
    for (std::size_t at = from; at < end; ++at) {
      if (lower_[at] == '*' && lower_[at - 1] == ' ') {
        aliases_.insert(name_at(at + 1));
      }
      text_[at] = absl::ascii_isspace(lower_[at]) ? lower_[at] : '*';
    }
    return end;
  }

  std::string& text_;
  std::string lower_;
  std::set<std::string_view> aliases_;  ///< The aliases that stand in a masked value.
};

}  // namespace

std::string without_credentials(std::string yaml) {
  Masker(yaml).mask_all();
  return yaml;
}

}  // namespace cuvee::sim
