#pragma once

#include "broker/engine/engine.h"

namespace cuvee {

/// What every stage of one query may read, once its options are known. Each part outlives them all.
struct StageInput {
  Engine& engine;
  const QueryRequest& request;
  const FederationView& federation;
  const QuerySettings& settings;
  Instant began;
};

}  // namespace cuvee
