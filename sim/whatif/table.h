#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "sim/whatif/study.h"

// A study as the terminal and the page both lay it out.

namespace cuvee::sim {

/// The queries that fare alike under one outage.
struct WhatIfRow {
  struct Cell {
    AnswerKind kind;
    std::string codes;  ///< The error codes, such as "425 427".
    Duration took;      ///< The time of the slowest query.
  };

  const Study::Case* studied = nullptr;
  std::vector<std::size_t> queries;  ///< The queries' numbers, counted from 1.
  std::string query_text;            ///< The numbers as text: "1, 3", or "all".
  std::array<Cell, std::tuple_size_v<QueryOutcomes>> cells;
};

struct WhatIfPart {
  AnswerKind kind;  ///< Chooses the part's symbol and colour.
  std::string_view title;
  std::string_view meaning;
  std::size_t outage_count = 0;
  std::vector<WhatIfRow> rows = {};
};

/// Groups the outages into parts, the most severe first. Each outage is in one part. The rows point
/// into the study.
[[nodiscard]] std::vector<WhatIfPart> lay_out(const Study& study);
/// Gives a line such as "2 queries against 45 single failures".
[[nodiscard]] std::string summary_of(const Study& study);

/// The table as one HTML file, in which each cell opens to its rows and errors.
[[nodiscard]] std::string to_whatif_page(const Study& study);

}  // namespace cuvee::sim
