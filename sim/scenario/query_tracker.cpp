#include "sim/scenario/query_tracker.h"

namespace cuvee::sim {

std::shared_ptr<TrackedQuery> QueryTracker::open(const std::string& tag) {
  return open_[tag] = std::make_shared<TrackedQuery>(TrackedQuery{tag});
}

void QueryTracker::on_event(const TraceEvent& event) {
  const std::string_view name = event.name;
  if (name == "query.begin") {
    const std::size_t space = event.detail.find(' ');
    if (const auto found = open_.find(event.detail.substr(space + 1)); found != open_.end()) {
      *found->second = {found->first, event.node, event.detail.substr(0, space)};
      begun_[{event.node, found->second->request_id}] = found->second;
    }
  } else if (name == "query.scatter") {
    if (const auto begun = begun_.extract({event.node, event.detail})) {
      begun.mapped()->is_scattered = true;
    }
    changed.notify();
  } else if (name == "query.end") {
    begun_.erase({event.node, event.detail});
  } else if (name == "fault.answer" && open_.contains(event.detail)) {
    open_.at(event.detail)->is_answered_by_fault = true;
  }
}

}  // namespace cuvee::sim
