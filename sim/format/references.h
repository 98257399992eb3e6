#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "broker/runtime/address.h"
#include "sim/faults/roster.h"
#include "sim/format/step.h"

namespace cuvee::sim {

/// The values of references, by the text between the braces, such as "lone.id".
using References = std::map<std::string, std::string, std::less<>>;

/// Gives each node's references: "west/server1.host", `.port`, and except for ZooKeeper `.id`.
[[nodiscard]] References references_to_nodes(
    const Roster& roster, const std::function<Address(const std::string& node)>& address_of);

/// Escapes `text`, so that expanding the result gives `text` again.
[[nodiscard]] std::string escape_references(std::string_view text);
/// Replaces each ${...}, and turns $${ into ${.
[[nodiscard]] Result<std::string> expand_references(std::string_view text,
                                                    const References& references);
/// Expands the references in every text and key of the step. Rows to load and uploaded files stay
/// as they are.
[[nodiscard]] Result<Step> expand_references(Step step, const References& references);

}  // namespace cuvee::sim
