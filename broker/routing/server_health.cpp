#include "broker/routing/server_health.h"

#include <algorithm>

namespace cuvee {

void ServerHealth::note_answer() {
  is_suspect_ = false;
  pause_ = pause_min;
}

void ServerHealth::note_failure(Instant now) {
  ++failure_count_;
  if (!is_suspect_) {
    is_suspect_ = true;
    probe_at_ = now + pause_;
    pause_ = std::min(2 * pause_, pause_max);
  }
}

bool ServerHealth::begin_probe(Instant now) {
  if (!is_suspect_ || is_probing_ || now < probe_at_) {
    return false;
  }
  is_probing_ = true;
  return true;
}

void ServerHealth::end_probe(Instant now, bool is_alive) {
  is_probing_ = false;
  is_suspect_ = is_suspect_ && !is_alive;
  probe_at_ = now + pause_min;
}

}  // namespace cuvee
