#include "sim/check/record/trouble_log.h"

#include <utility>

namespace cuvee::sim::check {
namespace {

bool lists_node(const std::vector<std::string>& nodes, std::string_view node) {
  return std::ranges::find(nodes, node) != nodes.end();
}

}  // namespace

bool Trouble::is_in(std::string_view node) const {
  return effect.peers.empty() && lists_node(effect.nodes, node);
}

bool Trouble::is_between(std::string_view one, std::string_view other) const {
  return (lists_node(effect.nodes, one) && lists_node(effect.peers, other)) ||
         (lists_node(effect.nodes, other) && lists_node(effect.peers, one));
}

void TroubleLog::on_faults(const std::vector<FaultEffect>& in_force, Instant now) {
  changes_.push_back(now);
  std::vector<Trouble*> before = std::exchange(in_force_, {});
  for (const FaultEffect& effect : in_force) {
    const auto known = std::ranges::find(before, effect, &Trouble::effect);
    if (known == before.end()) {
      in_force_.push_back(&troubles_.emplace_back(Trouble{effect, now}));
    } else {
      in_force_.push_back(*known);
      before.erase(known);
    }
  }
  for (Trouble* ended : before) {
    ended->until = now;
  }
}

void TroubleLog::on_mark(std::string_view node, const Event& event, Instant now) {
  if (event.kind == EventKind::fault_begin) {
    last_fault_ = event.text;
    if (event.is_outage) {
      troubles_.push_back({{.symptom = Symptom::expiry, .text = event.text}, now, now});
    }
  } else if (event.kind == EventKind::node_drain || event.kind == EventKind::node_crash ||
             event.kind == EventKind::node_stop) {
    started_.erase(std::string(node));
    note_down(node, now);
  } else if (event.kind == EventKind::node_start) {
    started_.emplace(node);
  }
}

std::int64_t TroubleLog::count_changes(TimeWindow window) const {
  return std::ranges::upper_bound(changes_, window.until) -
         std::ranges::lower_bound(changes_, window.from);
}

void TroubleLog::note_down(std::string_view node, Instant now) {
  if (!down_.contains(node)) {
    down_[std::string(node)] = &troubles_.emplace_back(Trouble{
        {.nodes = {std::string(node)}, .symptom = Symptom::down, .text = last_fault_}, now});
  }
}

void TroubleLog::on_ready(std::string_view node, Instant now) {
  if (const auto found = down_.find(node); found != down_.end() && started_.contains(node)) {
    found->second->until = now;
    down_.erase(found);
  }
}

}  // namespace cuvee::sim::check
