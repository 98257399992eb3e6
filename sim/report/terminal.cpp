#include "sim/report/terminal.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>

namespace cuvee::sim {
namespace {

constexpr std::size_t seeds_listed_max = 10;

/// The ANSI codes (Select Graphic Rendition) that style text.
enum class Sgr { plain = 0, bold = 1, faint = 2, red = 31, green = 32, yellow = 33 };

std::string paint(const TextStyle& style, Sgr code, std::string_view text) {
  const std::string shown = visible(text);
  return style.colour && code != Sgr::plain
             ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(code), shown)
             : shown;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string show_source(const Place& place, const TextStyle& style) {
  std::string text;
  int number = place.line;
  for (const auto line : absl::StrSplit(place.source, '\n', absl::SkipEmpty())) {
    text += fmt::format("{} {}\n", paint(style, Sgr::faint, fmt::format("{:5} |", number++)),
                        paint(style, Sgr::plain, std::string(line)));
  }
  return text;
}

std::string show_problem(const Problem& problem, const TextStyle& style) {
  std::string text = fmt::format("  {}\n", paint(style, Sgr::bold, problem.summary));
  for (const std::string& line : problem.details) {
    const Sgr code = line.starts_with("- ")     ? Sgr::red
                     : line.starts_with("+ ")   ? Sgr::green
                     : line.starts_with("  # ") ? Sgr::faint
                                                : Sgr::plain;
    text += fmt::format("    {}\n", paint(style, code, line));
  }
  return text;
}

std::string show_story(const RunFinding& finding, const TextStyle& style) {
  if (finding.story.lines.empty()) {
    return {};
  }
  std::vector<StoryLine> lines = finding.story.lines;
  lines.push_back({finding.time, "failure", finding.invariant, 1, true});
  std::size_t width = 0;
  for (const StoryLine& line : lines) {
    width = std::max(width, line.node.size());
  }
  std::string text = "\n  What led to it";
  if (finding.story.left_out > 0) {
    text += fmt::format(" (--trace has {} more)", finding.story.left_out);
  }
  text += ":\n";
  for (const StoryLine& line : lines) {
    const std::string time = fmt::format(
        "{:11.3f}s", std::chrono::duration<double>(line.time.time_since_epoch()).count());
    std::string said = fmt::format("{:{}}  {}", line.node, width, line.text);
    absl::StripTrailingAsciiWhitespace(&said);
    text += fmt::format("{}  {}{}\n", paint(style, Sgr::faint, time),
                        paint(style, line.is_step ? Sgr::yellow : Sgr::plain, said),
                        line.count > 1 ? fmt::format(" ({} times)", line.count) : "");
  }
  return text;
}

std::string show_finding(const RunFinding& finding, const TextStyle& style) {
  const Place& place = finding.place;
  const std::string where =
      place.line > 0 ? fmt::format("{}:{}", place.file, place.line) : place.file;
  std::string text =
      fmt::format("{}\n{}\n", paint(style, Sgr::bold, where + ": " + title_of(finding)),
                  show_source(place, style));
  for (const Problem& problem : finding.problems) {
    text += show_problem(problem, style);
  }
  return text;
}

std::string show_seeds(const FileResult& result) {
  if (result.failed_seeds.empty()) {
    return result.runs > 1 ? fmt::format(", {} seeds", result.runs) : "";
  }
  if (result.runs == 1) {
    return fmt::format("seed {}", result.outcome.seed);
  }
  const auto listed =
      std::span(result.failed_seeds).first(std::min(result.failed_seeds.size(), seeds_listed_max));
  return fmt::format("{} of {} seeds: {}{}", result.failed_seeds.size(), result.runs,
                     fmt::join(listed, ", "),
                     listed.size() < result.failed_seeds.size() ? ", ..." : "");
}

std::string whole_seconds(Duration duration) {
  return to_string(std::chrono::ceil<std::chrono::seconds>(duration));
}

}  // namespace

std::string visible(std::string_view text) {
  std::string shown;
  for (const char letter : text) {
    if (letter == '\n' || letter == '\t') {
      shown += ' ';
    } else if (absl::ascii_iscntrl(letter)) {
      shown += fmt::format("\\x{:02x}", letter);
    } else {
      shown += letter;
    }
  }
  return shown;
}

std::string shell_word(const std::string& word) {
  const bool is_plain = std::ranges::all_of(word, [](char letter) {
    return absl::ascii_isalnum(letter) ||
           std::string_view("/._-+").find(letter) != std::string::npos;
  });
  return is_plain ? word : "'" + absl::StrReplaceAll(word, {{"'", R"('\'')"}}) + "'";
}

std::string show_mistake(const Mistake& mistake, const TextStyle& style) {
  Place place = mistake.place;
  place.source = place.source.substr(0, place.source.find('\n'));
  std::string text = paint(style, Sgr::bold, to_string(mistake)) + "\n" + show_source(place, style);
  if (!place.source.empty() && static_cast<std::size_t>(place.column) <= place.source.size() + 1) {
    const std::string before = paint({}, Sgr::plain, place.source.substr(0, place.column - 1));
    const auto letters =
        std::ranges::count_if(before, [](char byte) { return (byte & 0xc0) != 0x80; });
    text += fmt::format("{} {:{}}{}\n", paint(style, Sgr::faint, "      |"), "", letters,
                        paint(style, Sgr::red, "^"));
  }
  return text;
}

std::string show_failure(const std::string& file, const Outcome& outcome, const TextStyle& style) {
  if (outcome.mistake) {
    return show_mistake(*outcome.mistake, style);
  }
  std::string text;
  for (const RunFinding& finding : outcome.findings) {
    text += (text.empty() ? "" : "\n") + show_finding(finding, style);
  }
  if (!outcome.findings.empty()) {
    text += show_story(outcome.findings.front(), style);
  }
  const std::string command = command_to_repeat(file, outcome, style);
  return text + fmt::format("\n  To repeat it: {}\n", paint(style, Sgr::bold, command));
}

std::string show_file(const FileResult& result, const TextStyle& style) {
  const Outcome& outcome = result.outcome;
  std::string verdict = paint(style, Sgr::green, "ok   ");
  std::string remark = result.step_count == 0
                           ? "a federation only"
                           : fmt::format("{}{}, {}", counted(result.step_count, "step"),
                                         show_seeds(result), whole_seconds(result.elapsed));
  if (!outcome.passed()) {
    verdict = paint(style, Sgr::red, outcome.mistake ? "ERROR" : "FAIL ");
    remark = outcome.mistake ? "not a valid scenario" : show_seeds(result);
  }
  std::string text = fmt::format("{} {} {}\n", verdict, paint(style, Sgr::plain, result.file),
                                 paint(style, Sgr::faint, "(" + remark + ")"));
  for (const Mistake& note : outcome.notes) {
    text += fmt::format("      {}\n", paint(style, Sgr::yellow, "note: " + to_string(note)));
  }
  return outcome.passed() ? text : text + "\n" + show_failure(result.file, outcome, style) + "\n";
}

std::string show_totals(std::span<const FileResult> results, const TextStyle& style) {
  FileResult sum;
  std::size_t failed = 0;
  std::size_t invalid = 0;
  for (const FileResult& result : results) {
    sum.runs += result.runs;
    sum.elapsed += result.elapsed;
    add_counts(sum.counts, result.counts);
    if (!result.outcome.passed()) {
      ++(result.outcome.mistake ? invalid : failed);
    }
  }
  std::string verdict = counted(results.size() - failed - invalid, "file") + " passed";
  verdict += failed > 0 ? fmt::format(", {} failed", failed) : "";
  verdict += invalid > 0 ? fmt::format(", {} not valid", invalid) : "";
  std::string text =
      fmt::format("\n{}: {}, covering {}.\n",
                  paint(style, failed + invalid > 0 ? Sgr::red : Sgr::green, verdict),
                  counted(sum.runs, "run"), whole_seconds(sum.elapsed));
  if (const CheckCounts& counts = sum.counts; counts.answers > 0) {
    text += fmt::format(
        "{}: {} checked against the wire, {} also row by row against SQLite, {} with no rows.\n",
        counted(counts.answers, "answer"), counts.by_wire, counts.by_rows, counts.refusals);
    text += counts.describe_skipped();
  }
  return text;
}

std::string title_of(const RunFinding& finding) {
  if (!finding.invariant.empty()) {
    return fmt::format("the invariant '{}' is broken", finding.invariant);
  }
  return finding.place.line > 0 ? "this did not go as expected" : "the run failed";
}

std::string command_to_repeat(const std::string& file, const Outcome& outcome,
                              const TextStyle& style) {
  return fmt::format("{} {} --seed {}", style.command, shell_word(file), outcome.seed);
}

std::string headline(const Outcome& outcome) {
  if (outcome.mistake) {
    return to_string(*outcome.mistake);
  }
  if (outcome.findings.empty()) {
    return {};
  }
  const RunFinding& finding = outcome.findings.front();
  return to_string(Mistake{finding.place, finding.invariant.empty()
                                              ? finding.problems.front().summary
                                              : title_of(finding)});
}

}  // namespace cuvee::sim
