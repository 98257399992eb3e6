#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sim/scenario/suite.h"

// Reports for people. Each is whole lines. Control characters in what they quote are made visible.

namespace cuvee::sim {

struct TextStyle {
  bool colour = false;
  /// With a file and a seed after it, this repeats a run.
  std::string command = "cuvee run";
};

/// On one line, and with nothing that a terminal would obey.
[[nodiscard]] std::string visible(std::string_view text);
/// Quoted, unless a shell takes it for one word as it is.
[[nodiscard]] std::string shell_word(const std::string& word);

/// The place, the message, and the line with a caret under the column.
[[nodiscard]] std::string show_mistake(const Mistake& mistake, const TextStyle& style);
/// Why the run failed: each step with its problems, what led there, and how to repeat it.
[[nodiscard]] std::string show_failure(const std::string& file, const Outcome& outcome,
                                       const TextStyle& style);
/// One line, and below it the failure if there was one.
[[nodiscard]] std::string show_file(const FileResult& result, const TextStyle& style);
[[nodiscard]] std::string show_totals(std::span<const FileResult> results, const TextStyle& style);

[[nodiscard]] std::string title_of(const Finding& finding);
[[nodiscard]] std::string command_to_repeat(const std::string& file, const Outcome& outcome,
                                            const TextStyle& style);
/// One line that says why the run failed.
[[nodiscard]] std::string headline(const Outcome& outcome);

}  // namespace cuvee::sim
