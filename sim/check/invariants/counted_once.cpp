#include "sim/check/invariants/counted_once.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace cuvee::sim::check {

bool holds_all(const SourceTable& source, const TableMoment& moment, const SegmentNames& read) {
  return std::ranges::all_of(read, [&](std::string_view segment) {
    const auto found = moment.segments.find(segment);
    return found != moment.segments.end() &&
           read.count(segment) <= times_due(source, found->second);
  });
}

std::vector<std::string> describe_moments(const SourceTable& source, TimeWindow window) {
  constexpr std::size_t shown_max = 4;
  const auto moments = source.history->moments().during(window.from, window.until);
  std::vector<std::string> lines;
  for (const auto& [since, moment] : moments.last(std::min(moments.size(), shown_max))) {
    std::vector<std::string> names;
    for (const auto& [segment, status] : moment.segments) {
      names.push_back(segment + (status.counts ? "" : " (new or empty)"));
    }
    const std::string state = !moment.exists    ? "did not exist"
                              : !moment.enabled ? "was disabled"
                                                : fmt::format("had [{}]", fmt::join(names, ", "));
    lines.push_back(fmt::format("from {}, {}/{} {}",
                                since == always ? "the start" : to_string(since.time_since_epoch()),
                                source.cluster, source.table, state));
  }
  return lines;
}

Result<SegmentNames, Finding> gather_segments(const SourceTable& source, const Replies& merged,
                                              std::vector<InputSegment>& inputs) {
  SegmentNames read;
  // By segment, and by server too if each replica counts.
  std::map<std::pair<std::string_view, std::string_view>, const Exchange*> readers;
  for (const Exchange* reply : merged) {
    if (reply->cluster != source.cluster || reply->table != source.table) {
      continue;
    }
    const std::string_view replica = source.counts_replicas ? reply->server : std::string_view();
    for (const ScanClaim::Segment& copy : reply->scan.read) {
      const std::string& segment = copy.name;
      if (!std::ranges::binary_search(reply->segments, segment)) {
        continue;
      }
      const auto [first, is_first] = readers.try_emplace({segment, replica}, reply);
      if (!is_first) {
        return Finding{
            Finding::Phase::segments, Invariant::counted_once,
            fmt::format("it counts segment {} of {}/{} twice, from {} and from {}", segment,
                        source.cluster, source.table, first->second->server, reply->server)};
      }
      read.insert(segment);
      inputs.push_back({&source, segment, reply, &copy});
    }
  }
  return read;
}

std::optional<Finding> check_side_by_side(const SourceTable& source, const SegmentNames& read,
                                          Instant until) {
  const auto moments = source.history->moments().during(always, until);
  if (std::any_of(moments.rbegin(), moments.rend(),
                  [&](const auto& moment) { return holds_all(source, moment.value, read); })) {
    return std::nullopt;
  }
  Finding finding{Finding::Phase::segments, Invariant::counted_once,
                  fmt::format("it reads [{}] of {}/{}, which never stood side by side",
                              fmt::join(read, ", "), source.cluster, source.table),
                  describe_moments(source, {always, until})};
  for (const auto& [newer, older] : source.history->replacements()) {
    if (read.contains(newer) && read.contains(older)) {
      finding.summary = fmt::format("it reads {} of {}/{} beside {}, which replaces it", older,
                                    source.cluster, source.table, newer);
    }
  }
  return finding;
}

}  // namespace cuvee::sim::check
