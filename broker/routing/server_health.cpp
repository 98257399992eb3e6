#include "broker/routing/server_health.h"

#include <algorithm>

namespace cuvee {

bool ServerHealth::should_avoid(const std::string& table, Instant now) const {
  return has_failed_ || (silent_since_ && now - *silent_since_ >= ordinary_silence) ||
         stalled_tables_.contains(table);
}

void ServerHealth::note_answer(const std::string& table, Instant now) {
  has_failed_ = false;
  silent_since_.reset();
  stalled_tables_.erase(table);
  last_answer_ = now;
  pause_ = pause_min;
}

void ServerHealth::note_failure(Instant now) {
  ++failure_count_;
  if (!has_failed_) {
    has_failed_ = true;
    answer_time_max_ = probe_timeout;
    probe_at_ = now + pause_;
    pause_ = std::min(2 * pause_, pause_max);
  }
}

bool ServerHealth::note_no_reply(const std::string& table, Instant asked, Instant now) {
  if (has_failed_) {
    ++failure_count_;
    return false;
  }
  if (now - asked >= ordinary_silence) {
    stalled_tables_.insert(table);
  } else if (last_answer_ && now - *last_answer_ < ordinary_silence) {
    // The server runs queries, but may hang on this table. A stream of impatient queries must not
    // set off a stream of probes.
    if (is_probing_ || now < table_probe_at_) {
      return false;
    }
    table_probe_at_ = now + pause_min;
    probe_at_ = now;
    return true;
  }
  silent_since_ = silent_since_.value_or(std::max(asked, last_answer_.value_or(asked)));
  answer_time_max_ = std::max(now - asked, ordinary_answer_time);
  probe_at_ = now;
  return true;
}

void ServerHealth::end_probe(const std::string& table, std::optional<Duration> answer_time,
                             Instant now) {
  is_probing_ = false;
  if (answer_time && *answer_time < answer_time_max_) {
    const Duration pause = pause_;
    note_answer(table, now);
    pause_ = pause;
    return;
  }
  probe_at_ = now + pause_min;
  if (!answer_time && !has_failed_) {
    stalled_tables_.insert(table);
    // If the whole server is not suspect, it has answered on some other table meanwhile.
    if (silent_since_) {
      has_failed_ = true;
      ++failure_count_;
    }
  }
}

}  // namespace cuvee
