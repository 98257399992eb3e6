#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace cuvee {

/// Query options by name. An option that Pinot knows is stored under Pinot's spelling.
using QueryOptions = std::map<std::string, std::string, std::less<>>;

/// Pinot's spelling of a known option, written in any case. Another name comes back unchanged.
[[nodiscard]] std::string canonical_option_name(std::string_view name);

/// Whether `written` is `name`, give or take its case, its separators and a slip or two of the
/// keyboard. A short name allows fewer slips, so that other words do not pass for it.
[[nodiscard]] bool resembles(std::string_view written, std::string_view name);

/// The honoured option that an unknown one was probably meant to be. Other unknown options are
/// their users' own tags.
[[nodiscard]] std::optional<std::string_view> intended_option(std::string_view name,
                                                              std::string_view value);

}  // namespace cuvee
