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

const std::string* find_shared_segment(const Exchange& left, const Exchange& right) {
  if (left.cluster != right.cluster || left.table != right.table || left.leaf != right.leaf) {
    return nullptr;
  }
  const auto found = std::ranges::find_if(left.segments, [&](const std::string& segment) {
    return std::ranges::binary_search(right.segments, segment);
  });
  return found == left.segments.end() ? nullptr : &*found;
}

std::optional<Finding> check_disjoint(const Choice& chosen) {
  for (auto left = chosen.begin(); left != chosen.end(); ++left) {
    for (auto right = left + 1; right != chosen.end(); ++right) {
      if (const std::string* segment = find_shared_segment(**left, **right)) {
        return Finding{
            Finding::Phase::counts, Invariant::counted_once,
            fmt::format("it counts segment {} of {}/{} twice, from {} and from {}", *segment,
                        (*left)->cluster, (*left)->table, (*left)->server, (*right)->server)};
      }
    }
  }
  return std::nullopt;
}

Result<SegmentNames, Finding> gather_segments(const SourceTable& source, const Choice& chosen,
                                              std::vector<InputSegment>& inputs) {
  SegmentNames read;
  // By segment, and by server too if each replica counts.
  std::map<std::pair<std::string_view, std::string_view>, const Exchange*> readers;
  for (const Exchange* reply : chosen) {
    if (reply->cluster != source.cluster || reply->table != source.table) {
      continue;
    }
    const std::string_view replica = source.counts_replicas ? reply->server : std::string_view();
    for (const std::string& segment : reply->segments) {
      const auto [first, is_first] = readers.try_emplace({segment, replica}, reply);
      if (!is_first) {
        return Finding{Finding::Phase::segments, Invariant::counted_once,
                       fmt::format("it asks {} for segment {} twice{}", reply->server, segment,
                                   first->second->server == reply->server
                                       ? ""
                                       : ", having it from " + first->second->server)};
      }
      read.insert(segment);
      inputs.push_back({&source, segment, reply});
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
