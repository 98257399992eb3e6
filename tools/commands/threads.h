#pragma once

#include <functional>
#include <thread>
#include <vector>

namespace cuvee::tools {

/// Calls `work` on that many threads, of which the caller's is one, and returns when every call
/// has.
inline void run_on_threads(unsigned threads, const std::function<void()>& work) {
  std::vector<std::jthread> others;
  for (unsigned count = 1; count < threads; ++count) {
    others.emplace_back(work);
  }
  work();
}

}  // namespace cuvee::tools
