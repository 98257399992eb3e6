#include "sim/faults/words.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cuvee::sim {
namespace {

constexpr std::pair<std::string_view, std::uint64_t> rate_units[] = {
    {"GB/s", 1'000'000'000}, {"MB/s", 1'000'000}, {"kB/s", 1'000}, {"B/s", 1}};

Result<Duration> parse_time_span(std::string_view text, Duration low, Duration high) {
  absl::Duration value;
  if (!absl::ParseDuration({text.data(), text.size()}, &value)) {
    return invalid(fmt::format("'{}' is not a duration such as 200ms, 30s, 5m or 1h", text));
  }
  if (value < absl::FromChrono(low) || value > absl::FromChrono(high)) {
    return invalid(
        fmt::format("'{}' is not between {} and {}", text, to_string(low), to_string(high)));
  }
  return absl::ToChronoNanoseconds(value);
}

/// The Levenshtein distance, without regard to case.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at <= to.size(); ++at) {
      const bool same = absl::ascii_tolower(letter) == absl::ascii_tolower(to[at - 1]);
      diagonal = std::exchange(row[at],
                               std::min({row[at] + 1, row[at - 1] + 1, diagonal + (same ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

Result<Duration> parse_duration(std::string_view text) {
  return parse_time_span(text, 0s, duration_max);
}

Result<Duration> parse_offset(std::string_view text) {
  return parse_time_span(text, -offset_max, offset_max);
}

std::string write_duration(Duration duration) {
  return duration == 0s ? "0s" : absl::FormatDuration(absl::FromChrono(duration));
}

Result<std::uint64_t> parse_rate(std::string_view text) {
  constexpr double rate_max = 1e12;
  for (const auto& [unit, size] : rate_units) {
    double count = 0;
    if (absl::EndsWithIgnoreCase(std::string(text), std::string(unit)) && text.ends_with("B/s") &&
        absl::SimpleAtod(std::string(text.substr(0, text.size() - unit.size())), &count)) {
      if (const double rate = count * static_cast<double>(size); rate >= 1 && rate <= rate_max) {
        return static_cast<std::uint64_t>(std::llround(rate));
      }
    }
  }
  return invalid(fmt::format("'{}' is not a rate such as 100B/s, 64kB/s or 1MB/s", text));
}

std::string write_rate(std::uint64_t bytes_per_second) {
  const auto* unit = std::ranges::find_if(
      rate_units, [&](const auto& entry) { return bytes_per_second % entry.second == 0; });
  return fmt::format("{}{}", bytes_per_second / unit->second, unit->first);
}

Result<std::int64_t> parse_int(std::string_view text, std::int64_t low, std::int64_t high) {
  std::int64_t value = 0;
  if (!absl::SimpleAtoi(std::string(text), &value) || value < low || value > high) {
    return invalid(fmt::format("'{}' is not a whole number from {} to {}", text, low, high));
  }
  return value;
}

std::string unknown(std::string_view what, std::string_view given,
                    const std::vector<std::string>& valid) {
  constexpr std::size_t shown_size_max = 100;
  constexpr std::size_t listed_max = 24;
  given = given.substr(0, shown_size_max);
  const std::string head = fmt::format("unknown {} '{}'", what, given);
  if (valid.empty()) {
    return head + "; there are none";
  }
  const std::string& nearest = *std::ranges::min_element(
      valid, {}, [&](const std::string& name) { return edit_distance(given, name); });
  const bool near = 2 * edit_distance(given, nearest) <= std::max(given.size(), nearest.size());
  if (near || valid.size() > listed_max) {
    return fmt::format("{}; did you mean '{}'?", head, nearest);
  }
  return fmt::format("{}; expected one of: {}", head, fmt::join(valid, ", "));
}

}  // namespace cuvee::sim
