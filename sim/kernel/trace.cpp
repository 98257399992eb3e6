#include "sim/kernel/trace.h"

#include <fmt/core.h>

#include "broker/protocol/json.h"
#include "broker/runtime/random.h"

namespace cuvee::sim {
namespace {

std::string trace_line_start(Instant time, std::string_view node, std::string_view name) {
  return fmt::format(R"({{"time_ns":{},"node":{},"event":{})", time.time_since_epoch().count(),
                     dump_json(node), dump_json(name));
}

}  // namespace

void Trace::log(std::string_view node, LogLevel level, std::string_view text) {
  constexpr std::string_view names[] = {"log.info", "log.warning", "log.error"};
  mark(node, names[static_cast<int>(level)], text);
}

void Trace::mark(std::string_view node, std::string_view name, std::string_view detail) {
  add_to_digest({node, name, detail});
  if (output_ != nullptr) {
    *output_ << trace_line_start(world_.now(), node, name) << R"(,"detail":)" << dump_json(detail)
             << "}\n";
  }
  if (events_.size() / 2 >= kept_max_) {
    events_.erase(events_.begin(), events_.end() - static_cast<std::ptrdiff_t>(kept_max_));
  }
  TraceEvent event{world_.now(), std::string(node), std::string(name), std::string(detail)};
  if (subscribers_.empty()) {
    events_.push_back(std::move(event));
    return;
  }
  events_.push_back(event);
  for (const auto& subscriber : subscribers_) {
    subscriber(event);
  }
}

void Trace::note(std::string_view node, std::string_view name, std::string_view detail) {
  note_taker_({world_.now(), std::string(node), std::string(name), std::string(detail)});
}

void Trace::traffic(std::string_view node, std::string_view name, std::string_view peer,
                    std::uint64_t connection, std::string_view bytes) {
  digest_ += connection;
  add_to_digest({name, bytes});
  if (output_ == nullptr) {
    return;
  }
  *output_ << trace_line_start(world_.now(), node, name)
           << fmt::format(R"(,"peer":{},"connection":{})", dump_json(peer), connection);
  if (!bytes.empty()) {
    // A hash stands for the bytes, which may hold credentials.
    *output_ << fmt::format(R"(,"bytes":{},"hash":"{:016x}")", bytes.size(), stable_hash(bytes));
  }
  *output_ << "}\n";
}

void Trace::subscribe(std::function<void(const TraceEvent&)> subscriber) {
  subscribers_.push_back(std::move(subscriber));
}

void Trace::add_to_digest(std::initializer_list<std::string_view> parts) {
  digest_ += static_cast<std::uint64_t>(world_.now().time_since_epoch().count());
  for (const std::string_view part : parts) {
    digest_ = stable_hash(part, digest_);
  }
}

}  // namespace cuvee::sim
