#include "sim/check/invariants/complete_or_flagged.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace cuvee::sim::check {
namespace {

constexpr Duration new_segment_time = 5min;

/// Whether the broker may still take the segment for new, and so leave it out.
bool may_be_missed(const AnswerCase& answer, const SegmentStatus::Downtime& downtime) {
  const Instant oldest =
      answer.faults.oldest_moment(answer.broker, answer.facts.session_timeout, downtime.began);
  const Duration behind = downtime.began - oldest;
  return downtime.longest_online <= behind &&
         answer.began - downtime.added < new_segment_time + behind;
}

Coverage make_coverage(const AnswerCase& answer, const SourceTable& source,
                       const TableMoment& moment, const SegmentNames& read) {
  Coverage coverage{.exists = moment.exists,
                    .has_segments = !moment.segments.empty(),
                    .boundary_ms = moment.boundary_ms,
                    .pushed_hourly = moment.pushed_hourly};
  for (const auto& [segment, status] : moment.segments) {
    coverage.has_known_start =
        coverage.has_known_start && status.start_time_ms && status.counts && !status.downtime;
    if (status.start_time_ms) {
      coverage.start_time_ms =
          std::min(*status.start_time_ms, coverage.start_time_ms.value_or(INT64_MAX));
    }
    const std::size_t times_read = read.count(segment);
    if (times_read == 0 && (!moment.exists || !status.counts ||
                            (status.downtime && may_be_missed(answer, *status.downtime)))) {
      continue;
    }
    if (status.counts) {
      coverage.unread.insert(coverage.unread.end(), times_due(source, status) - times_read,
                             segment);
    }
    coverage.end_time_ms = std::max(coverage.end_time_ms, status.end_time_ms);
  }
  return coverage;
}

}  // namespace

std::optional<std::string> check_flag(const AnswerCase& answer) {
  if (answer.is_flagged && answer.response.errors.empty() && !answer.facts.has_pinots_habits) {
    return "partialResult is true, but there is no exception for clients to see";
  }
  if (answer.is_flagged == answer.response.is_partial()) {
    return std::nullopt;
  }
  return answer.is_flagged ? "partialResult is true, but the response does not say why"
                           : "partialResult is false beside an exception or a limit reached";
}

std::optional<std::string> check_contact(const AnswerCase& answer, const QueryRecord& query) {
  const Intent& intent = answer.intent;
  const bool speaks_for_clusters = intent.shape == Intent::Shape::one_table ||
                                   intent.shape == Intent::Shape::plan || !answer.exchanges.empty();
  if (answer.is_flagged || query.is_recovery || query.ended == never || !speaks_for_clusters) {
    return std::nullopt;
  }
  const auto is_federated = [&](const std::string& table) {
    const std::vector<Resolution> found =
        resolve_table(answer.history, answer.facts, intent.on_table(table), answer.window);
    return !found.empty() && std::ranges::all_of(found, &Resolution::is_federated);
  };
  std::vector<std::string> clusters;
  if (intent.called_clusters.empty()) {
    clusters = {answer.facts.cluster};
  } else if (intent.tables.empty() && intent.sharding_keys.empty()) {
    clusters = {intent.called_clusters.begin(), intent.called_clusters.end()};
  } else {
    std::ranges::transform(answer.exchanges, std::back_inserter(clusters), &Exchange::cluster);
  }
  if (intent.asks_remotes &&
      (is_federated(intent.table) || std::ranges::any_of(intent.tables, is_federated))) {
    clusters.insert(clusters.end(), answer.facts.remotes.begin(), answer.facts.remotes.end());
  }
  for (const std::string& cluster : clusters) {
    const auto last = query.heard.find(cluster);
    if (last == query.heard.end() || last->second < answer.window.from) {
      return fmt::format(
          "it has no 510, but the broker has not heard from the ZooKeeper of {} since {}", cluster,
          last == query.heard.end() ? "it started" : to_string(last->second.time_since_epoch()));
    }
  }
  return std::nullopt;
}

Result<std::vector<Coverage>, Finding> find_coverages(const AnswerCase& answer,
                                                      const SourceTable& source,
                                                      const SegmentNames& read) {
  const TimeWindow window = answer.window;
  std::vector<Coverage> coverages;
  const auto moments = source.history->moments().during(window.from, window.until);
  for (auto entry = moments.rbegin(); entry != moments.rend(); ++entry) {
    const TableMoment& moment = entry->value;
    if (!source.suits(moment) || (moment.exists && !moment.enabled) ||
        !holds_all(source, moment, read)) {
      continue;
    }
    Coverage coverage = make_coverage(answer, source, moment, read);
    if (std::ranges::find(coverages, coverage) == coverages.end()) {
      const auto place = std::ranges::find_if(coverages, [&](const Coverage& other) {
        return other.unread.size() > coverage.unread.size();
      });
      coverages.insert(place, std::move(coverage));
    }
  }
  if (!coverages.empty()) {
    return coverages;
  }
  if (std::optional<Finding> finding = check_side_by_side(source, read, window.until)) {
    return *std::move(finding);
  }
  return Finding{Finding::Phase::segments, Invariant::complete_or_flagged,
                 fmt::format("it reads [{}] of {}/{} unflagged, which fits no moment since {}",
                             fmt::join(read, ", "), source.cluster, source.table,
                             to_string(std::max(window.from, Instant{}).time_since_epoch())),
                 describe_moments(source, window)};
}

}  // namespace cuvee::sim::check
