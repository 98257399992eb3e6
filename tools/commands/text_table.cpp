#include "tools/commands/text_table.h"

#include <algorithm>

#include "sim/report/terminal.h"

namespace cuvee::tools {
namespace {

std::size_t characters_in(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::string text_table(const std::vector<std::string>& headings, TextRows rows) {
  rows.insert(rows.begin(), headings);
  std::vector<std::string> rules(headings.size());
  for (std::vector<std::string>& row : rows) {
    row.resize(headings.size());
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = sim::visible(row[column]);
      rules[column].resize(std::max(rules[column].size(), characters_in(row[column])), '-');
    }
  }
  rows.insert(rows.begin() + 1, rules);

  std::string text;
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      text += row[column];
      if (column + 1 < row.size()) {
        text.append(rules[column].size() - characters_in(row[column]) + 2, ' ');
      }
    }
    text += '\n';
  }
  return text;
}

}  // namespace cuvee::tools
