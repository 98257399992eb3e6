#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/http_router.h"
#include "sim/serve/served_federation.h"

namespace cuvee::sim {

inline constexpr std::uint16_t usual_control_port = 7099;

/// Serves a federation, and the HTTP API that controls it. The API is outside the federation's
/// network: no fault reaches it, and a reset leaves its connections open.
class ControlServer {
 public:
  /// `variables` are for its status. The world must outlive it.
  ControlServer(World& world, ServeSettings settings, Settings variables);

  /// Opens the control port, and begins to start the nodes.
  Read<> start();
  /// How the last start or reset has ended; nothing while one is under way. Requires start().
  [[nodiscard]] const std::optional<Status>& started() const { return federation_->started(); }

  [[nodiscard]] const HttpRouter& router() const { return router_; }

 private:
  Read<> rebuild();
  Task<HttpResponse> answer(HttpRequest request);
  Task<HttpResponse> answer_admitted(HttpRequest request, bool is_allowed_page);
  Task<HttpResponse> relay(HttpRequest request);
  Task<Status> await_start();
  Task<HttpResponse> reset();
  Task<HttpResponse> load(HttpRequest request);
  Task<HttpResponse> perform(Read<std::vector<Step>> list);
  /// Null if a reset has ended it.
  Task<std::shared_ptr<Errand>> run_errand(std::vector<Step> steps);

  World& world_;
  ServeSettings settings_;
  Settings variables_;
  std::uint32_t resets_ = 0;
  Signal changed_;
  std::optional<ServedFederation> federation_;
  Trace journal_;
  Runtime runtime_;
  HttpRouter router_;
  HttpServer http_;
};

}  // namespace cuvee::sim
