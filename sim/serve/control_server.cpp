#include "sim/serve/control_server.h"

#include <fmt/core.h>

#include "sim/serve/description.h"
#include "sim/serve/web_pages.h"

namespace cuvee::sim {
namespace {

Result<std::string> refuse_file(const std::string& /*path*/) {
  return invalid("the control API reads no file; send 'rows' or 'body', or use POST /load");
}

Read<Yaml> parse_steps(std::string_view body) {
  // Parsed YAML takes up to 150 times the memory of its text.
  constexpr std::size_t steps_size_max = 4 << 20;
  if (body.size() > steps_size_max) {
    return Mistake{
        {},
        fmt::format("the steps are over the limit of {} bytes; POST /load takes more rows",
                    steps_size_max)};
  }
  return parse_yaml(body, "request", refuse_file);
}

/// Reads a load step on another thread. On the loop, a large file or a decompression bomb would
/// freeze every node.
Task<Result<Read<Step>>> read_load(Runtime& runtime, StepReader reader, const Json& step,
                                   std::string file) {
  auto work = [reader = std::move(reader), text = dump_json(step),
               file = std::move(file)](const StopFlag&) mutable -> Read<Step> {
    const FileSource source = [&file](const std::string&) { return std::move(file); };
    CUVEE_ASSIGN(const Yaml parsed, parse_yaml(text, "request", source));
    // The tables that this reader shares with the loop's reader are changed in place once they have
    // a single owner. So the job reads from a copy, and keeps its own reference until it is
    // destroyed, which happens on the loop.
    return StepReader(reader).read(parsed);
  };
  constexpr std::size_t rows_of_a_file = 1'000'000;  // A guess, since the file is not yet read.
  return runtime.offload(rows_of_a_file, never, std::move(work));
}

/// The facts of a step that its report needs, since running the step consumes it.
struct StepOutline {
  explicit StepOutline(const Step& step)
      : has_response(!std::holds_alternative<FaultStep>(step.action) &&
                     !std::holds_alternative<WaitStep>(step.action) &&
                     !std::holds_alternative<ZnodeStep>(step.action)) {
    if (const auto* load = std::get_if<LoadStep>(&step.action)) {
      rows = load->rows.row_count();
    }
  }

  bool has_response;
  std::optional<std::size_t> rows;
};

Json describe_result(const StepOutline& step, const StepResult& result) {
  Json described = {{"passed", result.problems.empty()}};
  if (result.reply && step.has_response) {
    Result<Json> body = parse_json(result.reply->body);
    described["status"] = result.reply->status;
    described["response"] = body ? *std::move(body) : Json(result.reply->body);
  }
  if (step.rows) {
    described["rows"] = *step.rows;
  }
  return described;
}

HttpResponse report_errand(const std::vector<StepOutline>& steps, const StepBatch& batch) {
  Json report = {{"steps", Json::array()}};
  std::string error;
  for (std::size_t index = 0; index < batch.results.size(); ++index) {
    report["steps"].push_back(describe_result(steps[index], batch.results[index]));
    for (const Problem& problem : batch.results[index].problems) {
      error += (error.empty() ? "" : "\n") + problem.summary;
      for (const std::string& detail : problem.details) {
        error += "\n  " + detail;
      }
    }
  }
  if (!error.empty()) {
    report["error"] = error;
  }
  return json_response(error.empty() ? 200 : 422, dump_json(report));
}

HttpResponse report_mistake(const Mistake& mistake) {
  return json_response(400, dump_json({{"error", mistake.message},
                                       {"line", mistake.place.line},
                                       {"column", mistake.place.column}}));
}

}  // namespace

ControlServer::ControlServer(World& world, ServeSettings settings, Settings variables)
    : world_(world),
      settings_(std::move(settings)),
      variables_(std::move(variables)),
      journal_(world),
      runtime_({.name = "control",
                .random = Random(0),
                .world = world,
                .network = world.network(),
                .journal = journal_}),
      http_(
          runtime_, [this](HttpRequest request) { return answer(std::move(request)); },
          taking_uploads({"/load"})) {
  journal_.keep_latest(1);
  router_.add("GET", "/status", HttpRouter::PlainHandler([this](const HttpRequest&) {
                Json status = federation_->status();
                status["variables"] = variables_;
                return json_response(200, dump_json(status));
              }));
  router_.add("POST", "/steps", HttpHandler([this](const HttpRequest& request) {
                const Read<Yaml> steps = parse_steps(request.body);
                return perform(steps ? federation_->read(*steps) : steps.error());
              }));
  router_.add("POST", "/load",
              HttpHandler([this](HttpRequest request) { return load(std::move(request)); }));
  router_.add("POST", "/reset", HttpHandler([this](const HttpRequest&) { return reset(); }));
  router_.add("GET", "/openapi.json", HttpRouter::PlainHandler([this](const HttpRequest& request) {
                return json_response(
                    200, dump_json(describe_api(settings_, request.header("Origin").has_value())));
              }));
}

Read<> ControlServer::start() {
  if (const Status open = http_.listen({settings_.listen_host, settings_.control.port}); !open) {
    return Mistake{{}, open.error().message};
  }
  return rebuild();
}

Read<> ControlServer::rebuild() {
  federation_.emplace(world_, settings_, changed_);
  changed_.notify();
  return federation_->start(settings_, resets_);
}

Task<HttpResponse> ControlServer::answer(HttpRequest request) {
  const std::string& origin = settings_.allowed_origin;
  const bool is_allowed_page = !origin.empty() && request.header("Origin") == origin;
  if (const auto refusal = refuse_web_pages(request, settings_.control.host, is_allowed_page)) {
    co_return error_response(refusal->status, refusal->reason);
  }
  HttpResponse response = co_await answer_admitted(std::move(request), is_allowed_page);
  co_return is_allowed_page ? with_cors_headers(origin, std::move(response)) : std::move(response);
}

Task<HttpResponse> ControlServer::answer_admitted(HttpRequest request, bool is_allowed_page) {
  if (is_allowed_page && request.method == "OPTIONS") {
    co_return HttpResponse{};
  }
  if (const Status ready = co_await await_start(); !ready) {
    co_return error_response(503, ready.error().message);
  }
  if (is_allowed_page && request.path().starts_with(relay_prefix)) {
    co_return co_await relay(std::move(request));
  }
  co_return co_await router_.route(std::move(request));
}

Task<HttpResponse> ControlServer::relay(HttpRequest request) {
  Result<Step> call = relayed_call(request, roster_of(settings_.scenario));
  if (!call) {
    co_return error_response(404, call.error().message);
  }
  const std::shared_ptr<StepBatch> batch = co_await run_batch({*std::move(call)});
  if (!batch) {
    co_return error_response(409, "a reset has ended this call");
  }
  StepResult& result = batch->results.front();
  co_return result.reply ? relayed_reply(*std::move(result.reply))
                         : error_response(502, result.problems.front().summary);
}

Task<Status> ControlServer::await_start() {
  while (!started()) {
    if (const Wake wake = co_await changed_.wait(); wake != Wake::notified) {
      co_return to_error(wake);
    }
  }
  co_return *started();
}

Task<HttpResponse> ControlServer::reset() {
  ++resets_;
  std::ignore = rebuild();  // started() reports a failure.
  const Status ready = co_await await_start();
  co_return ready ? json_response(200, "{}") : error_response(500, ready.error().message);
}

Task<HttpResponse> ControlServer::load(HttpRequest request) {
  const std::string name = request.parameter("name").value_or("the body");
  Result<std::string> table = request.parameter("table").value_or("");
  if (table->find('/') == std::string::npos) {
    table = federation_->place_table(*table);
  }
  if (!table) {
    co_return error_response(400, table.error().message);
  }
  Json step = {{"load", *table}, {"file", name}};
  if (const std::optional<std::string> segment = request.parameter("segment")) {
    step["segment"] = *segment;
  }
  const std::uint32_t resets_before = resets_;
  Result<Read<Step>> load =
      co_await read_load(runtime_, federation_->spare_reader(), step, std::move(request.body));
  if (!load || resets_ != resets_before) {
    co_return error_response(409, "a reset has ended this load");
  }
  if (!*load) {
    co_return report_mistake(load->error());
  }
  // A load without rows is refused unless it names a segment, which the user may mean to empty.
  if (!step.contains("segment") && std::get<LoadStep>((*load)->action).rows.row_count() == 0) {
    co_return error_response(400, name + " has no rows to load");
  }
  std::vector<Step> steps;
  steps.push_back(**std::move(load));
  co_return co_await perform(std::move(steps));
}

Task<HttpResponse> ControlServer::perform(Read<std::vector<Step>> list) {
  if (!list) {
    co_return report_mistake(list.error());
  }
  const std::vector<StepOutline> outlines(list->begin(), list->end());
  const std::shared_ptr<StepBatch> batch = co_await run_batch(std::move(*list));
  co_return batch ? report_errand(outlines, *batch)
                  : error_response(409, "a reset has ended these steps");
}

Task<std::shared_ptr<StepBatch>> ControlServer::run_batch(std::vector<Step> steps) {
  const auto batch = std::make_shared<StepBatch>();
  batch->steps = std::move(steps);
  federation_->begin(batch);
  const std::uint32_t resets_before = resets_;
  while (!batch->has_ended) {
    if (resets_ != resets_before || co_await changed_.wait() != Wake::notified) {
      co_return nullptr;
    }
  }
  co_return batch;
}

}  // namespace cuvee::sim
