#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "sim/whatif/study.h"

// A study as the terminal and the page both lay it out.

namespace cuvee::sim {

/// The queries that fare alike under one loss.
struct WhatIfRow {
  struct Cell {
    AnswerKind kind;
    std::string codes;  ///< "425 427".
    Duration took;      ///< By the slowest of the queries.
  };

  const Study::Case* studied = nullptr;
  std::vector<std::size_t> queries;  ///< Counted from 1.
  std::string query_text;            ///< "1, 3", or "all".
  std::array<Cell, std::tuple_size_v<Fates>> cells;
};

struct WhatIfPart {
  AnswerKind kind;  ///< Lends it its shape and colour.
  std::string_view title;
  std::string_view meaning;
  std::size_t loss_count = 0;
  std::vector<WhatIfRow> rows = {};
};

/// The gravest first. Each loss is in one part. They point into the study.
[[nodiscard]] std::vector<WhatIfPart> lay_out(const Study& study);
/// "2 queries against 45 single failures".
[[nodiscard]] std::string summary_of(const Study& study);

}  // namespace cuvee::sim
