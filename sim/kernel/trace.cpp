#include "sim/kernel/trace.h"

#include <fmt/core.h>

#include "broker/base/json.h"
#include "broker/base/random.h"

namespace cuvee::sim {
namespace {

std::string trace_line_start(Instant time, std::string_view node, std::string_view name) {
  return fmt::format(R"({{"time_ns":{},"node":{},"event":{})", time.time_since_epoch().count(),
                     dump_json(node), dump_json(name));
}

}  // namespace

std::string detail_of(const Event& event) {
  const std::string rest = event.tag + event.request_id + event.text;
  const char* separator = rest.empty() ? "" : event.text.empty() ? " " : ": ";
  return event.query_id ? std::to_string(*event.query_id) + separator + rest : rest;
}

void Trace::log(std::string_view node, LogLevel level, std::string_view text) {
  constexpr EventKind kinds[] = {EventKind::log_info, EventKind::log_warning, EventKind::log_error};
  mark(node, {kinds[static_cast<int>(level)], std::string(text)});
}

void Trace::mark(std::string_view node, Event&& event) {
  const std::string_view name = event_name(event.kind);
  const std::string detail = detail_of(event);
  add_to_digest({node, name, detail});
  if (output_ != nullptr) {
    *output_ << trace_line_start(world_.now(), node, name) << R"(,"detail":)" << dump_json(detail)
             << "}\n";
  }
  if (events_.size() / 2 >= kept_max_) {
    events_.erase(events_.begin(), events_.end() - static_cast<std::ptrdiff_t>(kept_max_));
  }
  TraceEvent traced{std::move(event), world_.now(), std::string(node)};
  for (const auto& subscriber : subscribers_) {
    if (const Subscription held = subscriber.lock()) {
      (*held)(traced);
    }
  }
  events_.push_back(std::move(traced));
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

Trace::Subscription Trace::subscribe(Subscriber subscriber) {
  auto subscription = std::make_shared<Subscriber>(std::move(subscriber));
  subscribers_.push_back(subscription);
  return subscription;
}

void Trace::add_to_digest(std::initializer_list<std::string_view> parts) {
  digest_ += static_cast<std::uint64_t>(world_.now().time_since_epoch().count());
  for (const std::string_view part : parts) {
    digest_ = stable_hash(part, digest_);
  }
}

}  // namespace cuvee::sim
