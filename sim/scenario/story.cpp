#include "sim/scenario/story.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

namespace cuvee::sim {
namespace {

constexpr std::size_t story_lines_max = 30;
constexpr std::size_t reactions_kept = 12;

bool is_broker_name(std::string_view node) { return node.find("/broker") != std::string::npos; }

std::optional<StoryLine> story_line_of(const TraceEvent& event) {
  using enum EventKind;
  if (event.kind == fault_begin || event.kind == fault_end) {
    return StoryLine{event.time, event.kind == fault_begin ? "fault" : "fault ends", event.text, 1,
                     true};
  }
  if (event.kind == step_load || event.kind == step_rebalance || event.kind == step_znode ||
      (event.kind == step_http && !event.is_get)) {
    return StoryLine{event.time, event.verb(), event.text, 1, true};
  }
  if (event.kind == log_warning || event.kind == log_error) {
    return StoryLine{event.time, event.node, event.text};
  }
  if (event.kind == query_retry || event.kind == query_hedge) {
    return StoryLine{event.time, event.node, event.verb() + " " + detail_of(event)};
  }
  return std::nullopt;
}

/// Drops the oldest steps, or else the oldest reactions, while the story is too long and more than
/// `kept` of them remain.
void thin_out(Story& story, bool is_step, std::size_t kept) {
  const std::size_t of_kind = std::ranges::count(story.lines, is_step, &StoryLine::is_step);
  std::size_t excess = std::min(story.lines.size() - std::min(story.lines.size(), story_lines_max),
                                of_kind - std::min(of_kind, kept));
  story.left_out += excess;
  for (StoryLine& line : std::exchange(story.lines, {})) {
    if (excess > 0 && line.is_step == is_step) {
      --excess;
    } else {
      story.lines.push_back(std::move(line));
    }
  }
}

}  // namespace

Story build_story(std::span<const TraceEvent> events, Instant end, const std::string& broker) {
  Story story;
  // A repeated line is counted in its first occurrence, unless the scenario has acted in between.
  std::map<std::pair<std::string, std::string>, std::size_t> foldable;
  for (const TraceEvent& event : events) {
    std::optional<StoryLine> line = story_line_of(event);
    if (!line || event.time > end ||
        (is_broker_name(broker) && is_broker_name(event.node) && event.node != broker)) {
      continue;
    }
    const auto [first, is_new] = foldable.try_emplace({line->node, line->text}, story.lines.size());
    if (!is_new) {
      ++story.lines[first->second].count;
      continue;
    }
    if (line->is_step) {
      foldable = {{{line->node, line->text}, story.lines.size()}};
    }
    story.lines.push_back(std::move(*line));
  }
  thin_out(story, false, reactions_kept);
  thin_out(story, true, 0);
  return story;
}

}  // namespace cuvee::sim
