#include "sim/scenario/runner.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/text.h"
#include "sim/federation/changes.h"
#include "sim/scenario/judge.h"
#include "sim/scenario/recorder.h"

namespace cuvee::sim {
namespace {

constexpr Duration repeat_interval = 100ms;
constexpr std::size_t log_lines_shown = 12;

HttpResult reply_of(const Status& status) {
  return status ? HttpResult(HttpResponse{}) : status.error();
}

/// The event that marks a step. Headers and bodies stay out, since they may hold credentials.
struct StepEvent {
  using enum EventKind;
  Event operator()(const QueryStep& step) const { return {step_query, step.sql}; }
  Event operator()(const AwaitStep& step) const { return {step_await, step.name}; }
  Event operator()(const HttpStep& step) const {
    return {
        .kind = step_http, .text = step.method + " " + step.path, .is_get = step.method == "GET"};
  }
  Event operator()(const LoadStep& step) const {
    return {step_load, fmt::format("{}/{}, {} row{}", step.cluster, step.table,
                                   step.rows.row_count(), step.rows.row_count() == 1 ? "" : "s")};
  }
  Event operator()(const RebalanceStep& step) const {
    return {step_rebalance, step.cluster + "/" + step.table};
  }
  Event operator()(const ZnodeStep& step) const {
    return {step_znode, step.cluster + "/" + step.path};
  }
  Event operator()(const FaultStep& step) const { return {step_fault, to_string(step.fault)}; }
  Event operator()(const WaitStep& step) const { return {step_wait, to_string(step.duration)}; }
  Event operator()(const LogStep& step) const { return {step_log, step.text}; }
};

std::string header_in(const Settings& headers, std::string_view wanted,
                      const std::string& when_absent = {}) {
  for (const auto& [name, value] : headers) {
    if (equals_ignoring_case(name, wanted)) {
      return value;
    }
  }
  return when_absent;
}

Problems judge_log(const Trace& trace, const std::string& node, const std::string& text) {
  std::vector<std::string> lines;
  for (const TraceEvent& event : trace.events()) {
    if (event.node == node && event.is_log()) {
      if (event.text.find(text) != std::string::npos) {
        return {};
      }
      lines.push_back(event.text);
    }
  }
  const bool is_cut = lines.size() > log_lines_shown;
  lines.erase(lines.begin(), is_cut ? lines.end() - log_lines_shown : lines.begin());
  return {{fmt::format("{} has not logged that; {}", node,
                       lines.empty() ? "its log is empty"
                       : is_cut      ? "its log ends"
                                     : "its log is"),
           std::move(lines)}};
}

}  // namespace

Runner::Runner(Federation& federation, Checker* checker, Recorder* recorder)
    : federation_(federation),
      client_(federation.testbed().client()),
      checker_(checker),
      recorder_(recorder),
      subscription_(federation.testbed().trace().subscribe(
          std::bind_front(&QueryTracker::on_event, &tracker_))),
      background_(client_) {
  references_ =
      references_to_nodes(federation.roster(), std::bind_front(&Federation::address, &federation));
}

Task<StepResult> Runner::run(Step step) {
  Result<Step> expanded = expand_references(std::move(step), references_);
  if (!expanded) {
    co_return StepResult{.problems = {{expanded.error().message,
                                       {"A query has an id only once a broker has begun it."}}}};
  }
  client_.mark(std::visit(StepEvent(), expanded->action));
  if (std::holds_alternative<AwaitStep>(expanded->action)) {
    co_return co_await await_named(std::move(*expanded));
  }
  if (!expanded->name.empty()) {
    co_return co_await begin_named(std::move(*expanded));
  }
  co_return co_await repeat(std::move(*expanded));
}

Task<StepResult> Runner::repeat(Step step) {
  const Instant begin = client_.now();
  const auto attempt = std::make_shared<Attempt>(std::move(step));
  const std::optional<Duration> within = attempt->step.expected.within;
  for (int tries = 1;; ++tries) {
    const Instant next = client_.now() + repeat_interval;
    co_await perform(attempt);
    StepResult result = judge(*attempt, attempt->step.expected);
    if (result.problems.empty() || !within) {
      co_return result;
    }
    if (std::max(next, client_.now()) > begin + *within || !co_await client_.sleep_until(next)) {
      result.problems.insert(
          result.problems.begin(),
          Problem{fmt::format(
              "it did not hold within {}; at the last of {} tries:", to_string(*within), tries)});
      co_return result;
    }
  }
}

Task<StepResult> Runner::begin_named(Step step) {
  const std::string name = step.name;
  const bool is_query = std::holds_alternative<QueryStep>(step.action);
  const auto attempt = named_[name] = std::make_shared<Attempt>(std::move(step));
  background_.spawn(perform(attempt));
  // Yields for one turn of the loop, so that this step begins before the next one does.
  bool waits = co_await client_.sleep(0s) && is_query;
  while (waits && !attempt->reply && !(attempt->tracked && attempt->tracked->is_scattered)) {
    waits = co_await tracker_.changed.wait() == Wake::notified;
  }
  references_.erase(name + ".id");
  references_.erase(name + ".broker");
  if (attempt->tracked && !attempt->tracked->broker.empty()) {
    references_[name + ".id"] = attempt->tracked->request_id;
    references_[name + ".broker"] = federation_.instance_id(attempt->tracked->broker);
  }
  co_return StepResult{};
}

Task<StepResult> Runner::await_named(Step step) {
  const std::string& name = std::get<AwaitStep>(step.action).name;
  const auto named = named_.extract(name);
  if (!named) {
    co_return StepResult{.problems = {{fmt::format("no step named '{}' is under way", name)}}};
  }
  while (!named.mapped()->reply) {
    if (const Wake wake = co_await tracker_.changed.wait(); wake != Wake::notified) {
      co_return StepResult{.problems = {{to_error(wake).message}}};
    }
  }
  co_return judge(*named.mapped(), step.expected);
}

Task<> Runner::perform(AttemptPtr attempt) {
  const Instant begin = client_.now();
  Task<HttpResult> task =
      std::visit([&](const auto& action) { return act(action, *attempt); }, attempt->step.action);
  attempt->reply.emplace(co_await task);
  attempt->took = client_.now() - begin;
  tracker_.changed.notify();
}

StepResult Runner::judge(const Attempt& attempt, const Expectation& expected) const {
  const Step::Action& action = attempt.step.action;
  const HttpResult& reply = *attempt.reply;
  StepResult result;
  if (const auto* log = std::get_if<LogStep>(&action)) {
    result.node = node_or_first(federation_, log->at, Role::broker);
    result.problems = judge_log(federation_.testbed().trace(), result.node, log->text);
    return result;
  }
  if (const auto* query = std::get_if<QueryStep>(&action)) {
    const std::string& broker = attempt.tracked->broker;
    result.node = broker.empty() ? node_or_first(federation_, query->at, Role::broker) : broker;
    result.tag = attempt.tracked->tag;
    result.problems = judge_answer(query->sql, reply, expected);
  } else {
    result.problems = judge_reply(reply, expected);
  }
  if (reply) {
    result.reply = *reply;
  }
  std::ranges::move(judge_time(attempt.took, expected),
                    std::back_inserter(federation_.is_live() ? result.notes : result.problems));
  if (recorder_ != nullptr && !result.tag.empty()) {
    recorder_->on_judged(result.tag, reply, expected, result.problems);
  }
  return result;
}

Place Runner::place_of(const std::string& tag) const {
  const auto found = places_.find(tag);
  return found != places_.end() ? found->second : Place{};
}

Task<HttpResult> Runner::act(const QueryStep& query, Attempt& attempt) {
  return ask(query, nullptr, attempt);
}

Task<HttpResult> Runner::ask(const QueryStep& query, const HttpStep* request, Attempt& attempt) {
  const std::string tag = fmt::format("q{}", ++queries_sent_);
  attempt.tracked = tracker_.open(tag);
  if (recorder_ != nullptr) {
    recorder_->on_query(tag, query, attempt.step.place);
  }
  if (checker_ != nullptr) {
    places_[tag] = attempt.step.place;
    checker_->on_query(
        tag, {query.sql, header_in(query.headers, "Database", query.database), query.options,
              query.model, header_in(query.headers, "Authorization"),
              node_or_first(federation_, query.at, Role::broker), attempt.step.expected.errors,
              to_lower(header_in(query.headers, "Pinot-Use-Http-Status-For-Errors")) == "true"});
  }
  Task<HttpResult> sending = request != nullptr ? send_request(federation_, *request, tag)
                                                : send_query(federation_, query, tag);
  HttpResult reply = co_await sending;
  tracker_.close(tag);
  if (recorder_ != nullptr) {
    recorder_->on_answer(tag, reply);
  }
  if (checker_ != nullptr && reply && !attempt.tracked->is_answered_by_fault) {
    checker_->on_answer(tag, reply->status, reply->body, &reply->headers);
  }
  co_return reply;
}

Task<HttpResult> Runner::act(const HttpStep& request, Attempt& attempt) {
  if (checker_ == nullptr) {
    co_return co_await send_request(federation_, request);
  }
  const std::string node = node_or_first(federation_, request.at, Role::controller);
  if (std::optional<QueryStep> query = query_in(request)) {
    query->at = node;
    co_return co_await ask(*query, &request, attempt);
  }
  const std::size_t call = checker_->on_call(
      {node, request.method, request.path, header_in(request.headers, "Database", request.database),
       header_in(request.headers, "Authorization")});
  HttpResult reply = co_await send_request(federation_, request);
  if (reply) {
    checker_->on_call_answered(call, reply->status, reply->body);
  }
  co_return reply;
}

Task<HttpResult> Runner::act(const LoadStep& load, Attempt& /*attempt*/) {
  CUVEE_CO_ASSIGN(SegmentBlob blob, build_segment(federation_, load));
  if (checker_ != nullptr && !load.only.empty()) {
    checker_->on_segment({load.cluster, load.table, load.segment, blob, load.only});
  }
  co_return co_await load_segment(federation_, load, std::move(blob));
}

Task<HttpResult> Runner::act(const RebalanceStep& rebalance, Attempt& /*attempt*/) {
  return rebalance_table(federation_, rebalance);
}

Task<HttpResult> Runner::act(const ZnodeStep& znode, Attempt& /*attempt*/) {
  if (checker_ != nullptr) {
    checker_->on_planted(znode.cluster, znode.path);
  }
  co_return reply_of(co_await write_znode(federation_, znode));
}

Task<HttpResult> Runner::act(const FaultStep& fault, Attempt& /*attempt*/) {
  if (fault.on) {
    co_return reply_of(federation_.injector().arm(fault.fault, *fault.on));
  }
  co_return reply_of(co_await federation_.apply(fault.fault));
}

Task<HttpResult> Runner::act(const WaitStep& wait, Attempt& /*attempt*/) {
  const bool slept = co_await client_.sleep(wait.duration);
  co_return reply_of(slept ? Status() : to_error(Wake::cancelled));
}

}  // namespace cuvee::sim
