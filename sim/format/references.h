#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "broker/runtime/address.h"
#include "sim/faults/roster.h"
#include "sim/format/step.h"

namespace cuvee::sim {

/// By what stands between the braces: "lone.id".
using References = std::map<std::string, std::string, std::less<>>;

/// "west/server1.host", with `.port`, and with `.id` for all but ZooKeeper.
[[nodiscard]] References references_to_nodes(
    const Roster& roster, const std::function<Address(const std::string& node)>& address_of);

/// Text that expands to `text` itself.
[[nodiscard]] std::string escape_references(std::string_view text);
/// Replaces each ${...}, and turns $${ into ${.
[[nodiscard]] Result<std::string> expand_references(std::string_view text,
                                                    const References& references);
/// The same in every text and key of the step. Rows to load and uploaded files stay as they are.
[[nodiscard]] Result<Step> expand_references(Step step, const References& references);

}  // namespace cuvee::sim
