#include "fakes/server/query_port.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "broker/base/containers.h"
#include "broker/base/probe.h"
#include "broker/compute/query_step.h"
#include "broker/helix/table_name.h"
#include "broker/wire/claims.h"
#include "broker/wire/data_table_layout.h"
#include "fakes/server/older_version.h"

namespace cuvee::fakes {

namespace {

constexpr std::size_t server_requests_max = 10'000;
/// Past this backlog, a connection is not read until its peer has taken the replies.
constexpr std::size_t reply_backlog_max = std::size_t{64} << 20;
constexpr std::int64_t request_timeout_ms_max = 86'400'000;
constexpr std::size_t request_memory_limit = std::size_t{1} << 30;

std::vector<TableSegments> tables_of(const InstanceRequest& request) {
  return request.tables.empty() ? std::vector{TableSegments{request.query.table, request.segments,
                                                            request.optional_segments}}
                                : request.tables;
}

void add_unasked(const SegmentManager& segment_manager, const TableSegments& asked,
                 QueryExecution& execution) {
  std::vector<NamedSegment> held = segment_manager.keyed_segments(asked.table);
  if (held.empty()) {
    return;
  }
  std::set<std::string_view> names(asked.segments.begin(), asked.segments.end());
  names.insert(asked.optional_segments.begin(), asked.optional_segments.end());
  for (NamedSegment& segment : held) {
    if (!names.contains(segment.name)) {
      const bool is_read = segment_manager.is_newly_added({asked.table, segment.name});
      (is_read ? execution.segments : execution.unasked).push_back(std::move(segment));
    }
  }
}

std::vector<ScanClaim::Segment> describe_copies(const std::vector<NamedSegment>& segments) {
  std::vector<ScanClaim::Segment> copies;
  copies.reserve(segments.size());
  for (const NamedSegment& segment : segments) {
    copies.push_back({segment.name, segment.crc, segment.partition_ids});
  }
  return copies;
}

bool is_probe(const InstanceRequest& request) {
  return request.query.options.contains("cuveeProbe");
}

bool fault_hits(const RequestFault& fault, const InstanceRequest& request) {
  const auto is_meant = [&](std::string_view table) {
    return table == fault.table || raw_table_name(table) == fault.table;
  };
  return (!fault.times || !is_probe(request)) &&
         (fault.table.empty() || is_meant(request.query.table) ||
          std::ranges::any_of(request.tables, is_meant, &TableSegments::table));
}

std::string encode_error_reply(QueryError error, Metadata metadata) {
  return *encode_data_table({.errors = {std::move(error)}, .metadata = std::move(metadata)});
}

/// Makes a damaged reply whose request id can still be read, so that it harms no other request on
/// its connection.
std::string garbled_reply(Metadata metadata) {
  std::string bytes = encode_error_reply({}, std::move(metadata));
  bytes[data_table_header_size] = '\x7f';  // The count of exceptions.
  return bytes;
}

QueryResult<std::string> run_and_encode(const QueryExecution& execution, const Metadata& metadata,
                                        const std::vector<QueryError>& warnings,
                                        const StopFlag& stop) {
  CUVEE_ASSIGN(DataTable reply, execution.run(stop));
  reply.errors = warnings;
  reply.metadata.numbers.insert(metadata.numbers.begin(), metadata.numbers.end());
  reply.metadata.texts = metadata.texts;
  Result<std::string> bytes = encode_data_table(reply);
  if (!bytes) {
    return QueryError{ErrorCode::query_execution, bytes.error().message};
  }
  if (std::ssize(*bytes) > execution.options.response_bytes_max) {
    return QueryError{ErrorCode::query_cancellation,
                      fmt::format("Serialized query response size {} exceeds threshold {}",
                                  bytes->size(), execution.options.response_bytes_max)};
  }
  return std::move(*bytes);
}

}  // namespace

QueryPort::QueryPort(Runtime& runtime, std::string server_id, PinotVersion version,
                     RequestOptions defaults, const SegmentManager& segment_manager,
                     std::shared_ptr<ServerKnobs> knobs)
    : runtime_(runtime),
      server_id_(std::move(server_id)),
      version_(version),
      defaults_(defaults),
      segment_manager_(segment_manager),
      knobs_(std::move(knobs)),
      port_(runtime, {}, {.serve = std::bind_front(&QueryPort::read_requests, this)}),
      requests_(runtime) {}

Task<> QueryPort::read_requests(PortConnectionPtr connection) {
  // A real server opens this port only once it has loaded its segments.
  if (segment_manager_.is_starting()) {
    connection->stream().reset();
    co_return;
  }
  while (const Result<std::string> frame = co_await connection->read_frame(request_bytes_max)) {
    admit(*frame, connection);
    if (connection->stream().backlog() > reply_backlog_max && !co_await connection->flush()) {
      co_return;
    }
  }
}

void QueryPort::admit(std::string_view frame, const PortConnectionPtr& connection) {
  Result<InstanceRequest> request = decode_request(frame);
  const QueryStatus is_known = request ? read_as_version(request->query, version_) : QueryStatus();
  Result<QueryShape> shape = request ? QueryShape::of(request->query) : request.error();
  if (!shape) {
    runtime_.log(LogLevel::warning, "Not answering a request: " + shape.error().message);
    return;
  }
  const std::string suffix =
      table_type_of(request->query.table) == TableType::realtime ? "_R" : "_O";
  const std::string query_id = request->correlation_id.empty() ? std::to_string(request->request_id)
                                                               : request->correlation_id;
  Metadata metadata{
      {{MetadataKey::request_id, request->request_id}},
      {{MetadataKey::workload_name, "default"}, {MetadataKey::query_id, query_id + suffix}}};
  if (is_draining_ || running_.size() >= server_requests_max) {
    connection->write_frame(encode_error_reply(
        is_draining_ ? error_on_server(ErrorCode::server_shutting_down, "Shutting down")
                     : error_on_server(ErrorCode::server_out_of_capacity, "Too many requests"),
        std::move(metadata)));
    return;
  }
  if (!is_known) {
    connection->write_frame(encode_error_reply(is_known.error(), std::move(metadata)));
    return;
  }
  ++connection->responses_pending;
  RunningRequest& running = running_[++arrivals_];
  running = {fmt::format("{}_{}", request->broker_id, request->request_id), suffix,
             is_probe(*request)};
  numbers_.emplace(running.id, arrivals_);
  running.task = requests_.spawn(serve({std::move(*request), std::move(*shape), connection,
                                        arrivals_, runtime_.now(), std::move(metadata)}));
  if (!running.is_probe) {
    runtime_.mark({.kind = EventKind::server_request, .request_id = running.id});
  }
}

Task<> QueryPort::serve(Call call) {
  const QueryResult<std::string> reply = co_await answer(call);
  if (const PortConnectionPtr connection = call.connection.lock()) {
    --connection->responses_pending;
    reply ? connection->write_frame(*reply)
          : connection->write_frame(encode_error_reply(reply.error(), call.metadata));
  }
  const std::string id = std::move(running_.extract(call.number).mapped().id);
  numbers_.erase({id, call.number});
  if (!is_probe(call.request)) {
    runtime_.mark({.kind = EventKind::server_reply, .request_id = id});
  }
  request_ended_.notify();
}

Task<QueryResult<std::string>> QueryPort::answer(Call& call) {
  const Result<RequestOptions> options = defaults_.for_query(call.request.query);
  if (!options) {
    co_return QueryError{ErrorCode::query_validation, options.error().message};
  }
  const Instant deadline =
      call.arrival + 1ms * std::min(options->timeout_ms, request_timeout_ms_max);
  const QueryError timeout = error_on_server(ErrorCode::execution_timeout, "Timed out");
  const auto [delay, failure] =
      apply_faults(knobs_->request_faults,
                   [&call](const RequestFault& fault) { return fault_hits(fault, call.request); });
  std::vector<QueryError> warnings;
  QueryResult<QueryExecution> execution = gather_segments(call, *options, warnings);

  if (delay > 0s && !co_await runtime_.sleep_until(std::min(runtime_.now() + delay, deadline))) {
    co_return interruption();
  }
  if (runtime_.now() >= deadline) {
    CUVEE_PROBE("server.timed_out");
    co_return timeout;
  }
  if (failure && failure->kind == RequestFault::Kind::garble) {
    co_return garbled_reply(call.metadata);
  }
  if (failure) {
    co_return error_on_server(static_cast<ErrorCode>(failure->code), "Injected fault");
  }
  if (!execution) {
    co_return execution.error();
  }

  if (runtime_.takes_claims() && !is_probe(call.request)) {
    runtime_.claim(ScanClaim{running_.at(call.number).id, describe_copies(execution->segments),
                             describe_copies(execution->unasked)});
  }
  const std::size_t rows = total_of(
      execution->segments, [](const NamedSegment& segment) { return segment.stored->row_count(); });
  call.metadata.numbers[MetadataKey::time_used_ms] = to_milliseconds(runtime_.now() - call.arrival);
  if (call.request.trace) {
    // Pinot lists each thread's operators. The outermost one is all that a fake server has.
    call.metadata.texts[MetadataKey::trace_info] =
        fmt::format(R"([{{"0":[{{"InstanceResponseOperator Time":{}}}]}}])",
                    call.metadata.number(MetadataKey::time_used_ms));
  }
  auto work = [job = std::move(*execution), metadata = call.metadata, warnings](
                  const StopFlag& stop, bool /*is_trial*/) {
    return run_and_encode(job, metadata, warnings, stop);
  };
  Result<QueryResult<std::string>> outcome =
      co_await offload_query_step(runtime_, rows, deadline, request_memory_limit, std::move(work));
  if (!outcome) {
    co_return outcome.error().kind == Failure::timed_out ? timeout : interruption();
  }
  co_return std::move(*outcome);
}

QueryResult<QueryExecution> QueryPort::gather_segments(const Call& call,
                                                       const RequestOptions& options,
                                                       std::vector<QueryError>& warnings) const {
  if (call.request.query.explain) {
    return QueryError{ErrorCode::query_validation, "A fake server does not support EXPLAIN"};
  }
  const std::vector<TableSegments> tables = tables_of(call.request);
  QueryExecution execution{
      call.shape, options, {}, segment_manager_.schema_of(tables[0].table), runtime_.name()};
  const auto missing_table = [this](const std::string& table) {
    return error_on_server(ErrorCode::server_table_missing, "Failed to find table: " + table);
  };
  std::vector<std::string_view> missing;
  for (const TableSegments& table : tables) {
    if (!segment_manager_.has_table(table.table)) {
      return missing_table(table.table);
    }
    for (const auto* names : {&table.segments, &table.optional_segments}) {
      for (const std::string& name : *names) {
        if (std::optional<NamedSegment> segment = segment_manager_.find({table.table, name})) {
          execution.segments.push_back(std::move(*segment));
        } else if (names == &table.segments) {
          missing.push_back(name);
        }
      }
    }
    add_unasked(segment_manager_, table, execution);
  }
  if (!missing.empty() && !options.ignore_missing_segments) {
    CUVEE_PROBE("server.segment_missing");
    warnings.push_back(error_on_server(
        ErrorCode::server_segment_missing,
        fmt::format("{} segments [{}] missing", missing.size(), fmt::join(missing, ", "))));
  }
  // With no segment and no schema the columns have no types, so the reply can have no rows.
  if (execution.segments.empty() && !execution.schema) {
    return warnings.empty() ? missing_table(tables[0].table) : warnings[0];
  }
  return execution;
}

QueryError QueryPort::error_on_server(ErrorCode code, std::string_view what) const {
  return {code, fmt::format("{} on server: {}", what, server_id_)};
}

QueryError QueryPort::interruption() const {
  return is_past_drain_deadline_
             ? error_on_server(ErrorCode::server_shutting_down, "Shutting down")
             : QueryError{ErrorCode::query_cancellation, "Cancelled on: " + server_id_};
}

bool QueryPort::cancel(std::string_view id) {
  bool found = false;
  const bool has_suffix = id.ends_with("_O") || id.ends_with("_R");
  const std::string bare(id.substr(0, id.size() - (has_suffix ? 2 : 0)));
  for (auto entry = numbers_.lower_bound({bare, 0});
       entry != numbers_.end() && entry->first == bare; ++entry) {
    if (const RunningRequest& request = running_.at(entry->second);
        !has_suffix || id.ends_with(request.type_suffix)) {
      found = true;
      requests_.cancel(request.task);
      runtime_.mark({.kind = EventKind::server_cancel, .request_id = request.id});
    }
  }
  return found;
}

Task<> QueryPort::drain(Instant deadline) {
  is_draining_ = true;
  while (!running_.empty() && co_await request_ended_.wait(deadline) == Wake::notified) {
  }
  is_past_drain_deadline_ = true;
  co_await requests_.stop();
  co_await port_.stop();
}

}  // namespace cuvee::fakes
