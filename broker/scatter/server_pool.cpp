#include "broker/scatter/server_pool.h"

#include <algorithm>

namespace cuvee {

std::int64_t first_id(const Runtime& runtime, std::string_view purpose) {
  return static_cast<std::int64_t>(runtime.random(purpose).below(INT32_MAX)) * 1'000'000'000;
}

bool RetryBudget::spend(Instant now) {
  add(std::chrono::duration<double>(now - updated_).count() * gain_per_second);
  updated_ = now;
  if (saved_ < 1) {
    return false;
  }
  saved_ -= 1;
  return true;
}

void RetryBudget::add(double requests) { saved_ = std::min(saved_ + requests, saved_max); }

ServerPool::ServerPool(Runtime& runtime, LinkSettings settings)
    : runtime_(runtime),
      settings_(std::move(settings)),
      last_id_(first_id(runtime, "server request ids")) {}

ServerLink& ServerPool::link(const ServerEndpoint& server) {
  if (const auto found = links_.find(server); found != links_.end()) {
    return found->second;
  }
  // Where servers come and go, a newcomer now and then clears away those that are long gone.
  if (const Instant now = runtime_.now(); now - cleared_ > 1min) {
    cleared_ = now;
    std::erase_if(links_,
                  [&](const auto& entry) { return entry.second.is_unused_since(now - 1h); });
  }
  return links_.try_emplace(server, runtime_, server, settings_).first->second;
}

}  // namespace cuvee
