#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

namespace cuvee {

inline constexpr const char* loopback = "127.0.0.1";

/// Prepares a process to serve: it raises the limit on descriptors, and makes a closed output
/// harmless. Gives how many connections one port may take and still leave descriptors for the rest.
std::size_t prepare_to_serve();

/// Has glibc's malloc keep large blocks for the next query, rather than fault their pages in anew,
/// and keep no more heaps than there are cores to use them at once. Call it before any thread
/// starts.
void tune_allocator();

/// The processor time that the calling thread has used so far.
[[nodiscard]] std::chrono::nanoseconds thread_cpu_time();

[[nodiscard]] std::optional<std::string> environment_variable(const std::string& name);
/// The machine's first IPv4 address that is not loopback, or else 127.0.0.1.
[[nodiscard]] std::string host_address();
/// The machine's name as a JVM has it: the name of the address that its host name resolves to, or
/// that address if it has none. It waits for the resolver.
[[nodiscard]] std::string canonical_host_name();

}  // namespace cuvee
