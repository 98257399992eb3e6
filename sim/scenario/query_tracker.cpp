#include "sim/scenario/query_tracker.h"

namespace cuvee::sim {

std::shared_ptr<TrackedQuery> QueryTracker::open(const std::string& tag) {
  return open_[tag] = std::make_shared<TrackedQuery>(TrackedQuery{tag});
}

void QueryTracker::on_event(const TraceEvent& event) {
  if (event.kind == EventKind::query_begin) {
    if (const auto found = open_.find(event.tag); found != open_.end()) {
      *found->second = {found->first, event.node, std::to_string(*event.query_id)};
      begun_[{event.node, *event.query_id}] = found->second;
    }
  } else if (event.kind == EventKind::query_scatter) {
    if (const auto begun = begun_.extract({event.node, *event.query_id})) {
      begun.mapped()->is_scattered = true;
    }
    changed.notify();
  } else if (event.kind == EventKind::query_end) {
    begun_.erase({event.node, *event.query_id});
  } else if (event.kind == EventKind::fault_answer && open_.contains(event.tag)) {
    open_.at(event.tag)->is_answered_by_fault = true;
  }
}

}  // namespace cuvee::sim
