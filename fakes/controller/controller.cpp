#include "fakes/controller/controller.h"

#include <utility>

#include "fakes/controller/lineage.h"
#include "fakes/controller/rest.h"
#include "fakes/controller/table_rules.h"
#include "fakes/controller/view_publisher.h"

namespace cuvee::fakes {
namespace {

constexpr Duration controller_drain_max = 5s;

class Controller final : public Program {
 public:
  Controller(Runtime& runtime, ControllerSettings settings, std::shared_ptr<ControllerDisk> disk)
      : settings_(std::move(settings)),
        disk_(std::move(disk)),
        session_(runtime, {.address = {.servers = settings_.zookeepers},
                           .timeout = settings_.session_timeout}),
        context_{.runtime = runtime,
                 .settings = settings_,
                 .paths = ClusterPaths(settings_.cluster),
                 .session = session_,
                 .disk = *disk_,
                 .random = runtime.random("requests")},
        views_(context_),
        rest_(context_),
        http_(runtime, rest_.router().handler(),
              taking_uploads({"/ingestFromFile", "/segments", "/v2/segments"})),
        tasks_(runtime) {
    rest_.router().add("GET", "/health", HttpRouter::PlainHandler([this](const HttpRequest&) {
                         return is_ready() ? text_response(200, "OK")
                                           : error_response(503, "The controller is starting");
                       }));
  }

  Status start() override {
    CUVEE_TRY(check_name("cluster", settings_.cluster));
    CUVEE_TRY(http_.listen(settings_.address));
    settings_.address.port = http_.address().port;
    tasks_.spawn(views_.run());
    tasks_.spawn(clean_lineage(context_));
    return {};
  }

  [[nodiscard]] bool is_ready() const override { return views_.has_caught_up(); }

  Task<> drain() override {
    co_await http_.drain(context_.runtime.now() + controller_drain_max);
    co_await tasks_.stop();
    co_await session_.close();
  }

 private:
  ControllerSettings settings_;
  std::shared_ptr<ControllerDisk> disk_;
  ZkSession session_;
  ControllerContext context_;
  ViewPublisher views_;
  RestApi rest_;
  HttpServer http_;
  Scope tasks_;
};

}  // namespace

std::unique_ptr<Program> make_controller(Runtime& runtime, ControllerSettings settings,
                                         std::shared_ptr<ControllerDisk> disk) {
  return std::make_unique<Controller>(runtime, std::move(settings), std::move(disk));
}

}  // namespace cuvee::fakes
