#include "sim/report/reports.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <filesystem>

namespace cuvee::sim {
namespace {

std::string escape_xml(std::string_view text) {
  constexpr const char* replacement = "\xEF\xBF\xBD";
  std::string escaped;
  // The round trip through JSON replaces bytes that are not UTF-8.
  const std::string valid = *parse_json(dump_json(text));
  for (const char letter : valid) {
    if (static_cast<unsigned char>(letter) < 0x20 && letter != '\n' && letter != '\t') {
      escaped += replacement;
    } else {
      escaped += letter;
    }
  }
  return absl::StrReplaceAll(escaped, {{"&", "&amp;"},
                                       {"<", "&lt;"},
                                       {">", "&gt;"},
                                       {"\"", "&quot;"},
                                       {"\xEF\xBF\xBE", replacement},
                                       {"\xEF\xBF\xBF", replacement}});
}

std::string test_case_of(const FileResult& result, const TextStyle& style) {
  const std::filesystem::path path(result.file);
  const std::string opening =
      fmt::format(R"(    <testcase classname="{}" name="{}" file="{}")",
                  escape_xml(path.has_parent_path() ? path.parent_path().string() : "."),
                  escape_xml(path.filename().string()), escape_xml(result.file));
  if (result.outcome.passed()) {
    return opening + "/>\n";
  }
  return fmt::format("{0}>\n      <{1} message=\"{2}\">{3}</{1}>\n    </testcase>\n", opening,
                     result.outcome.mistake ? "error" : "failure",
                     escape_xml(headline(result.outcome)), escape_xml(show_file(result, style)));
}

}  // namespace

std::string to_junit(std::span<const FileResult> results, TextStyle style) {
  style.colour = false;
  std::string cases;
  std::size_t failures = 0;
  std::size_t errors = 0;
  for (const FileResult& result : results) {
    cases += test_case_of(result, style);
    if (!result.outcome.passed()) {
      ++(result.outcome.mistake ? errors : failures);
    }
  }
  return fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite name="cuvee" {0}>
{1}  </testsuite>
</testsuites>
)",
      fmt::format(R"(tests="{}" failures="{}" errors="{}")", results.size(), failures, errors),
      cases);
}

}  // namespace cuvee::sim
