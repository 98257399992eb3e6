#pragma once

namespace cuvee {

/// How a broker meets failures. Under `pinot` it fails as Pinot 1.5.1's does, silences included, so
/// that a scenario can rehearse on that. No config key sets it.
enum class Policy { cuvee, pinot };

}  // namespace cuvee
