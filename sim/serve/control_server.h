#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "broker/http/http_router.h"
#include "sim/serve/served_federation.h"

namespace cuvee::sim {

inline constexpr std::uint16_t usual_control_port = 7099;

/// The heart of `cuvee up`: it serves a federation, and the HTTP API that controls it. A call of
/// the API becomes scenario steps, which a ServedFederation runs, and a reset replaces that
/// federation. The API is outside the federation's network, so no fault reaches it and a reset
/// leaves its connections open.
class ControlServer {
 public:
  /// The status route shows `variables`. The world must outlive the server.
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
  /// Runs the steps, and gives their results, or null if a reset has cut them short.
  Task<std::shared_ptr<StepBatch>> run_batch(std::vector<Step> steps);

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
