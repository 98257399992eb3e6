#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sim/scenario/suite.h"

// Reports for the terminal. Each is made of whole lines, and control characters in what it quotes
// are made visible.

namespace cuvee::sim {

struct TextStyle {
  bool colour = false;
  /// The command that repeats a run when a file and a seed are put after it.
  std::string command = "cuvee run";
};

/// Puts the text on one line, with nothing in it that a terminal would obey.
[[nodiscard]] std::string visible(std::string_view text);
/// Quotes the word, unless a shell would take it for one word as it is.
[[nodiscard]] std::string shell_word(const std::string& word);

/// Shows the place, the message, and the line with a caret under the column.
[[nodiscard]] std::string show_mistake(const Mistake& mistake, const TextStyle& style);
/// Shows why the run failed: each step with its problems, what led there, and how to repeat it.
[[nodiscard]] std::string show_failure(const std::string& file, const Outcome& outcome,
                                       const TextStyle& style);
/// Shows one line for the file, and below it the failure if there was one.
[[nodiscard]] std::string show_file(const FileResult& result, const TextStyle& style);
[[nodiscard]] std::string show_totals(std::span<const FileResult> results, const TextStyle& style);

[[nodiscard]] std::string title_of(const RunFinding& finding);
[[nodiscard]] std::string command_to_repeat(const std::string& file, const Outcome& outcome,
                                            const TextStyle& style);
/// One line that says why the run failed.
[[nodiscard]] std::string headline(const Outcome& outcome);

}  // namespace cuvee::sim
