#include "broker/compute/functions/regex.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "broker/compute/functions/row_function.h"
#include "broker/runtime/allowance.h"

namespace cuvee {
namespace {

constexpr std::size_t regex_parsing_effort_max = std::size_t{1} << 25;
constexpr std::size_t effort_per_pattern_byte = 32;
constexpr std::size_t effort_per_folded_class = 4096;
constexpr std::size_t effort_per_unicode_class = 16384;
constexpr std::size_t effort_per_instruction = 32;
constexpr std::size_t steps_per_instruction = 4;
constexpr int small_program_size_max = 300;

/// Java reads `[a[b]]` as a union and `[a&&b]` as an intersection. RE2 takes both as characters.
bool has_class_operation(std::string_view pattern) {
  bool in_class = false;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\') {
      ++at;
    } else if (in_class && (pattern[at] == '[' || pattern.substr(at).starts_with("&&"))) {
      return true;
    } else if (pattern[at] == '[' || pattern[at] == ']') {
      in_class = pattern[at] == '[';
    }
  }
  return false;
}

/// A class such as \pL compiles to over a thousand instructions, of which few are live at once.
std::size_t replace_unicode_classes(std::string& pattern) {
  static const RE2 unicode_class(R"(\\[pP](\{\^?\w+\}|\w))");
  return static_cast<std::size_t>(RE2::GlobalReplace(&pattern, unicode_class, "\\\\S"));
}

std::size_t count_folded_classes(std::string_view pattern, bool case_sensitive) {
  const bool folds = !case_sensitive || pattern.find("(?") != std::string_view::npos;
  return folds ? static_cast<std::size_t>(std::ranges::count(pattern, '[')) : 0;
}

/// RE2 fills all the memory that it is given with a cache, which no allowance sees. So only a large
/// program gets the usual 8 MiB. RE2 tells a program's size only once it is built, so one that
/// turns out to be large, as a short pattern with a counted repeat can, is built again.
std::shared_ptr<const RE2> build_program(const std::string& pattern, bool case_sensitive,
                                         bool is_large) {
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(case_sensitive);
  options.set_max_mem(is_large ? options.max_mem() : 256 << 10);
  auto program = std::make_shared<const RE2>(pattern, options);
  spend_effort(effort_per_instruction *
               static_cast<std::size_t>(std::max(program->ProgramSize(), 0)));
  const bool is_cramped = program->error_code() == RE2::ErrorPatternTooLarge ||
                          program->ProgramSize() > small_program_size_max;
  return is_cramped && !is_large ? build_program(pattern, case_sensitive, true) : program;
}

}  // namespace

QueryResult<Regex> Regex::compile(const std::string& pattern, bool case_sensitive) {
  if (has_class_operation(pattern)) {
    return validation_error("Unsupported pattern: a class within a class, or && in a class");
  }
  std::string plain = pattern;
  const std::size_t unicode_classes = replace_unicode_classes(plain);
  const std::size_t effort =
      effort_per_pattern_byte * pattern.size() +
      effort_per_folded_class * count_folded_classes(pattern, case_sensitive) +
      effort_per_unicode_class * unicode_classes;
  if (effort > regex_parsing_effort_max) {
    return validation_error("Unsupported pattern: it is too long, or has too many classes");
  }
  spend_effort(effort);
  const bool looks_large = unicode_classes > 0 || std::ssize(pattern) > small_program_size_max;
  auto program = build_program(pattern, case_sensitive, looks_large);
  if (!program->ok()) {
    return validation_error(fmt::format("Unsupported pattern: {}", program->error()));
  }
  const auto measured = unicode_classes > 0 ? build_program(plain, case_sensitive, true) : program;
  const int width = (measured->ok() ? measured : program)->ProgramSize();
  return Regex(std::move(program), static_cast<std::size_t>(width));
}

Result<bool> Regex::is_in(std::string_view text) const {
  CUVEE_TRY(charge_search(text.size(), width_ * steps_per_instruction));
  return RE2::PartialMatch({text.data(), text.size()}, *program_);
}

Result<Regex::Groups> Regex::find(std::string_view text, std::size_t from) const {
  std::vector<re2::StringPiece> pieces(
      static_cast<std::size_t>(program_->NumberOfCapturingGroups()) + 1);
  // Each live instruction may copy the groups.
  CUVEE_TRY(
      charge_search(text.size() - from, width_ * (steps_per_instruction + pieces.size() / 4)));
  Groups groups;
  if (program_->Match({text.data(), text.size()}, from, text.size(), RE2::UNANCHORED, pieces.data(),
                      static_cast<int>(pieces.size()))) {
    groups.reserve(pieces.size());
    for (const re2::StringPiece piece : pieces) {
      groups.emplace_back(piece.data(), piece.size());
    }
  }
  return groups;
}

}  // namespace cuvee
