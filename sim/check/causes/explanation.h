#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/base/result.h"
#include "sim/check/causes/circumstances.h"
#include "sim/check/record/cause.h"

// What the searches for an error's cause give back, and how they read whom the error blames.
namespace cuvee::sim::check {

/// Why an error has no cause. The text completes the sentence "it has error 427, but ...".
struct Objection {
  std::string text;
};

using Explanation = Result<std::vector<Cause>, Objection>;

[[nodiscard]] inline Explanation caused_by(Cause cause) {
  return std::vector<Cause>{std::move(cause)};
}

/// The fault as a scenario writes it, or "" for null.
[[nodiscard]] inline std::string fault_of(const Trouble* trouble) {
  return trouble != nullptr ? trouble->effect.text : "";
}

[[nodiscard]] inline bool says(const QueryError& error, std::string_view words) {
  return error.message.find(words) != std::string::npos;
}

/// The text between the last `opening` and the `closing` after it, or else the end.
[[nodiscard]] std::optional<std::string> text_between(std::string_view message,
                                                      std::string_view opening,
                                                      std::string_view closing);
/// The names in a text such as "a, b, c".
[[nodiscard]] std::vector<std::string> split_names(std::string_view list);
/// The cluster that the message names in quotes.
[[nodiscard]] std::optional<std::string> named_cluster(std::string_view message);
/// The query's tables that the message may mean, given the cluster and the table that it names.
[[nodiscard]] std::vector<SourceTable> named_sources(const Circumstances& run,
                                                     std::string_view message);

}  // namespace cuvee::sim::check
