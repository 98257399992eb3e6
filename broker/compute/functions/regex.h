#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "broker/data/query_error.h"

namespace re2 {
class RE2;
}

namespace cuvee {

/// A user's pattern in RE2, which nothing can stop once it has been called. So the worst-case cost
/// of each call is first charged to the query, or the call is refused. A Regex is cheap to copy.
class Regex {
 public:
  /// The whole match and then each group, or nothing.
  using Groups = std::vector<std::string_view>;

  /// Fails with 700 for a pattern that cannot be compiled.
  [[nodiscard]] static QueryResult<Regex> compile(const std::string& pattern, bool case_sensitive);

  [[nodiscard]] Result<bool> is_in(std::string_view text) const;
  [[nodiscard]] Result<Groups> find(std::string_view text, std::size_t from) const;

 private:
  Regex(std::shared_ptr<const re2::RE2> program, std::size_t width)
      : program_(std::move(program)), width_(width) {}

  std::shared_ptr<const re2::RE2> program_;
  /// An estimate of how many instructions may be live at one byte of the text.
  std::size_t width_;
};

}  // namespace cuvee
