#pragma once

#include <string>
#include <vector>

namespace cuvee::tools {

using TextRows = std::vector<std::vector<std::string>>;

/// Writes aligned columns under a ruled heading. Control characters are made visible.
[[nodiscard]] std::string text_table(const std::vector<std::string>& headings, TextRows rows);

}  // namespace cuvee::tools
