#pragma once

#include <algorithm>
#include <deque>
#include <optional>

#include "broker/runtime/address.h"
#include "broker/runtime/signal.h"

namespace cuvee {

/// What servers say to the cancels of one query's requests. It outlives the query.
struct CancelReceipts {
  struct Receipt {
    Address server;  ///< Its admin port.
    /// The HTTP status of the cancel, or why there is none. It is unset while it is awaited.
    std::optional<Result<int>> status;
  };

  std::deque<Receipt> all;
  bool has_query_ended = false;  ///< No receipt is added afterwards.
  Signal changed;

  [[nodiscard]] bool is_complete() const {
    return has_query_ended && std::ranges::all_of(all, [](const Receipt& receipt) {
             return receipt.status.has_value();
           });
  }
};

}  // namespace cuvee
