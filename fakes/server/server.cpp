#include "fakes/server/server.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/text.h"
#include "broker/data/json_writer.h"
#include "broker/helix/instance.h"
#include "broker/http/http_router.h"
#include "fakes/rows/segment.h"
#include "fakes/server/membership.h"
#include "fakes/server/older_version.h"
#include "fakes/server/query_port.h"

namespace cuvee::fakes {

namespace {

constexpr const char* server_cancellation_key = "pinot.server.enable.query.cancellation";
constexpr const char* server_session_timeout_key = "pinot.zk.client.session.timeout.ms";
/// How long the server goes on serving while brokers learn that it is shutting down.
constexpr Duration shutdown_notice = 250ms;
constexpr Duration shutdown_timeout = 10s;

class FakeServer final : public Server {
 public:
  FakeServer(Runtime& runtime, ServerSettings settings, std::shared_ptr<ServerDisk> disk,
             std::shared_ptr<ServerKnobs> knobs)
      : runtime_(runtime),
        settings_(std::move(settings)),
        knobs_(std::move(knobs)),
        segment_manager_(runtime, std::move(disk), knobs_, [this] { membership_->report_soon(); }),
        admin_(runtime, router_.handler()) {
    router_.add("GET", "/health", [this](const HttpRequest&) { return health(); });
    router_.add("GET", "/health/readiness", [this](const HttpRequest&) { return health(); });
    router_.add("GET", "/health/liveness",
                [](const HttpRequest&) { return text_response(200, "OK"); });
    router_.add("GET", "/queries/id", [this](const HttpRequest&) { return list_requests(); });
    router_.add("DELETE", "/query/{id}",
                [this](const HttpRequest& request) { return cancel(request.path_value("id")); });
  }

  Status start() override {
    CUVEE_ASSIGN(const RequestOptions defaults, RequestOptions::from_config(settings_.config));
    CUVEE_ASSIGN(const std::int64_t session_ms,
                 read_number_setting(server_session_timeout_key,
                                     setting(server_session_timeout_key, "30000"), true));
    CUVEE_ASSIGN(const PinotVersion version, played_version(settings_.config));
    port_.emplace(runtime_, instance_id(InstanceType::server, settings_.address), version, defaults,
                  segment_manager_, knobs_);
    CUVEE_TRY(port_->listen(settings_.address));
    CUVEE_TRY(admin_.listen({settings_.address.host, settings_.admin_port}));
    membership_.emplace(runtime_, settings_, 1ms * std::min<std::int64_t>(session_ms, INT32_MAX),
                        segment_manager_);
    return {};
  }

  [[nodiscard]] bool is_ready() const override {
    return membership_ && membership_->has_joined() && !is_stopping_;
  }

  Task<> drain() override {
    is_stopping_ = true;
    if (co_await membership_->announce_shutdown()) {
      co_await runtime_.sleep(shutdown_notice);
    }
    co_await port_->drain(runtime_.now() + shutdown_timeout);
    co_await admin_.drain(runtime_.now());
    co_await membership_->leave();
  }

  [[nodiscard]] std::optional<std::int64_t> served_crc(const SegmentKey& key) const override {
    return segment_manager_.served_crc(key);
  }

  [[nodiscard]] std::vector<std::string> running_requests() const override {
    std::vector<std::string> ids;
    for (const auto& [number, request] : port_->running()) {
      if (!request.is_probe) {
        ids.push_back(request.id);
      }
    }
    return ids;
  }

  void knobs_changed() override { segment_manager_.note_knobs(); }

  Status drift(const SegmentKey& key, std::shared_ptr<const std::string> blob) override {
    return segment_manager_.drift(key, std::move(blob));
  }

 private:
  [[nodiscard]] std::string_view setting(const char* key, std::string_view when_absent) const {
    const auto found = settings_.config.find(key);
    return found == settings_.config.end() ? when_absent : found->second;
  }

  [[nodiscard]] HttpResponse health() const {
    return is_ready() ? text_response(200, "OK")
                      : text_response(503, is_stopping_ ? "Server is shutting down"
                                                        : "Pinot server status is STARTING");
  }

  [[nodiscard]] std::optional<HttpResponse> refuse_without_cancellation() const {
    if (equals_ignoring_case(setting(server_cancellation_key, "false"), "true")) {
      return std::nullopt;
    }
    return text_response(500,
                         fmt::format("Query cancellation is not enabled on server: set {}=true",
                                     server_cancellation_key));
  }

  [[nodiscard]] HttpResponse list_requests() const {
    std::set<std::string> ids;
    for (const auto& [number, request] : port_->running()) {
      if (!request.is_probe) {
        ids.insert(request.id + request.type_suffix);
      }
    }
    JsonWriter out;
    out.strings(ids);
    return refuse_without_cancellation().value_or(json_response(200, out.take()));
  }

  HttpResponse cancel(const std::string& id) {
    if (std::optional<HttpResponse> refusal = refuse_without_cancellation()) {
      return std::move(*refusal);
    }
    return port_->cancel(id)
               ? text_response(200, "Cancelled query: " + id)
               : text_response(404, fmt::format("Query: {} not found on the server", id));
  }

  Runtime& runtime_;
  ServerSettings settings_;
  std::shared_ptr<ServerKnobs> knobs_;
  bool is_stopping_ = false;
  SegmentManager segment_manager_;
  // start() creates the membership and the port.
  std::optional<Membership> membership_;
  std::optional<QueryPort> port_;
  HttpRouter router_;
  HttpServer admin_;
};

}  // namespace

void ServerDisk::put(SegmentKey key, std::shared_ptr<const std::string> blob) {
  const std::int64_t crc = segment_crc(*blob);
  segments[std::move(key)] = {std::move(blob), crc};
}

std::unique_ptr<Server> make_server(Runtime& runtime, ServerSettings settings,
                                    std::shared_ptr<ServerDisk> disk,
                                    std::shared_ptr<ServerKnobs> knobs) {
  return std::make_unique<FakeServer>(runtime, std::move(settings), std::move(disk),
                                      std::move(knobs));
}

}  // namespace cuvee::fakes
