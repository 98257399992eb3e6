#pragma once

#include <string>
#include <vector>

#include "broker/engine/engine.h"
#include "broker/http/cancel_call.h"
#include "broker/service/access.h"

namespace cuvee {

/// Lists and cancels queries, for one request. The caller sees only the queries of the request's
/// database, on tables that it may read.
class Canceller {
 public:
  /// The engine and the caller must outlive it.
  Canceller(Engine& engine, const Principal& caller, HttpRequest request);

  [[nodiscard]] HttpResponse list() const;
  /// Cancels what the route's `{id}` names. Only the remotes in `trusted_remotes` get the caller's
  /// credentials.
  static Task<HttpResponse> cancel(Canceller canceller, FederationView federation,
                                   std::vector<std::string> trusted_remotes, bool is_client_id);

 private:
  [[nodiscard]] bool sees(const RunningQuery& query) const;
  [[nodiscard]] std::vector<std::shared_ptr<CancelReceipts>> cancel_own(const CancelCall& call);

  Engine& engine_;
  const Principal& caller_;
  HttpRequest request_;
};

}  // namespace cuvee
