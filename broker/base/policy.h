#pragma once

namespace cuvee {

/// How a broker handles failures. Under `pinot` it fails as Pinot 1.5.1's broker does, silent
/// losses included, so that a scenario can rehearse that behaviour. No config key sets the policy.
enum class Policy { cuvee, pinot };

}  // namespace cuvee
