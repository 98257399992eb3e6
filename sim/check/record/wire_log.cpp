#include "sim/check/record/wire_log.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "broker/base/big_endian.h"
#include "broker/base/text.h"
#include "broker/helix/table_name.h"
#include "broker/wire/data_table.h"
#include "broker/wire/request.h"
#include "sim/check/record/shard_call.h"

namespace cuvee::sim::check {
namespace {

/// Adds bytes to a buffer, and hands over each frame that they complete. It stops at a frame of
/// more than `size_max` bytes.
template <class Take>
void take_frames(std::string& buffer, std::string_view bytes, std::size_t size_max,
                 const Take& take) {
  std::string_view rest = buffer.append(bytes);
  ByteReader reader(rest);
  for (std::string_view frame = reader.text(); reader.ok() && frame.size() <= size_max;
       frame = reader.text()) {
    take(frame);
    rest = reader.rest();
  }
  buffer.erase(0, buffer.size() - rest.size());
}

std::optional<TimeBound> find_time_bound(const PinotQuery& query) {
  if (!query.filter) {
    return std::nullopt;
  }
  const Expression* last = &*query.filter;
  while (last->is_call(Op::logical_and) && !last->operands.empty()) {
    last = &last->operands.back();
  }
  const bool is_offline = table_type_of(query.table) == TableType::offline;
  if (!last->is_call(is_offline ? Op::less_or_equal : Op::greater) || last->operands.size() != 2 ||
      !last->operands[0].is_identifier() || !last->operands[1].is_literal()) {
    return std::nullopt;
  }
  return TimeBound{last->operands[0].name, to_string(last->operands[1].value)};
}

}  // namespace

ReplyStats& ReplyStats::operator+=(const ReplyStats& more) {
  segments += more.segments;
  docs_scanned += more.docs_scanned;
  total_docs += more.total_docs;
  segments_processed += more.segments_processed;
  segments_matched += more.segments_matched;
  return *this;
}

std::string Exchange::leaf_table() const { return table_of_leaf(leaf.substr(leaf.find(':') + 1)); }

std::string table_of_leaf(std::string_view name) {
  const std::optional<ShardCall> call = ShardCall::from_name(name);
  return call ? call->name() : std::string(without_database(name));
}

std::string describe(const ReplyStats& stats) {
  return fmt::format("{} segments ({} processed, {} matched), {} of {} documents", stats.segments,
                     stats.segments_processed, stats.segments_matched, stats.docs_scanned,
                     stats.total_docs);
}

std::string describe(const Exchange& exchange) {
  std::string outcome = "no readable reply";
  if (exchange.answered != never) {
    outcome = fmt::format("{}, at {}", describe(exchange.stats),
                          to_string(exchange.answered.time_since_epoch()));
  }
  for (const QueryError& error : exchange.errors) {
    outcome += fmt::format(", error {}", to_number(error.code));
  }
  return fmt::format("asked {} for {} [{}]: {}", exchange.server, exchange.table,
                     fmt::join(exchange.segments, ", "), outcome);
}

void WireLog::on_request_bytes(std::uint64_t connection, const std::string& broker,
                               const std::string& server, std::string_view bytes, Instant now) {
  Channel& channel = channels_[connection];
  if (channel.reply_times == nullptr) {
    channel.reply_times = &reply_times_[{broker, server}];
  }
  take_frames(channel.requests, bytes, SIZE_MAX, [&](std::string_view frame) {
    Result<InstanceRequest> request = decode_request(frame);
    if (!request) {
      return;
    }
    const auto option = [&options = request->query.options](std::string_view key) {
      const auto found = options.find(key);
      return found == options.end() ? std::string_view() : found->second;
    };
    const std::string_view query_id = option("cuveeQueryId");
    if (query_id.empty()) {
      return;  // A probe.
    }
    std::int64_t timeout_ms = 0;
    std::ignore = absl::SimpleAtoi(to_absl(option("timeoutMs")), &timeout_ms);
    std::ranges::sort(request->segments);
    channel.waiting[request->request_id] = &queries_[{broker, std::string(query_id)}].emplace_back(
        Exchange{.cluster = std::string(cluster_of(server)),
                 .server = server,
                 .table = request->query.table,
                 .segments = std::move(request->segments),
                 .bound = find_time_bound(request->query),
                 .leaf = std::string(option("cuveeLeaf")),
                 .sent = now,
                 .id = fmt::format("{}_{}", request->broker_id, request->request_id),
                 .timeout = 1ms * timeout_ms,
                 .request_id = request->request_id});
    Exchange& exchange = *channel.waiting[request->request_id];
    exchange.request = std::make_shared<const InstanceRequest>(*std::move(request));
  });
}

void WireLog::on_reply_bytes(std::uint64_t connection, std::string_view bytes, Instant now) {
  Channel& channel = channels_[connection];
  take_frames(channel.replies, bytes, channel.reply_size_max, [&](std::string_view frame) {
    if (channel.reply_times != nullptr) {
      channel.reply_times->push_back(now);
    }
    const Result<DataTable> reply = decode_data_table(frame);
    const Result<Metadata> metadata = reply ? reply->metadata : decode_data_table_metadata(frame);
    if (!metadata) {
      return;
    }
    const auto waiting = channel.waiting.extract(metadata->number(MetadataKey::request_id));
    if (waiting.empty()) {
      return;
    }
    Exchange& exchange = *waiting.mapped();
    exchange.reply_size = frame.size();
    if (!reply) {
      exchange.garbled = now;
      return;
    }
    exchange.answered = now;
    exchange.row_count = reply->rows ? reply->rows->row_count() : 0;
    exchange.is_cut_short = metadata->flag(MetadataKey::groups_limit_reached) ||
                            metadata->flag(MetadataKey::groups_trimmed);
    exchange.has_rows = reply->rows.has_value();
    exchange.stats = {reply->metadata.number(MetadataKey::segments_queried),
                      reply->metadata.number(MetadataKey::docs_scanned),
                      reply->metadata.number(MetadataKey::total_docs),
                      reply->metadata.number(MetadataKey::segments_processed),
                      reply->metadata.number(MetadataKey::segments_matched)};
    if (auto scan = scans_.extract(exchange.id)) {
      exchange.scan = std::move(scan.mapped());
    }
    exchange.errors = reply->errors;
  });
  // A broker gives up the connection as soon as it has read such a length.
  ByteReader next(channel.replies);
  if (const auto size = static_cast<std::size_t>(next.int32()); size > channel.reply_size_max) {
    for (const auto& [id, exchange] : std::exchange(channel.waiting, {})) {
      exchange->reply_size = size;
      exchange->garbled = now;
    }
  }
}

std::size_t WireLog::count_replies(const std::string& broker, const std::string& server,
                                   Instant from, Instant until) const {
  const auto times = reply_times_.find({broker, server});
  if (times == reply_times_.end() || from > until) {
    return 0;
  }
  return std::ranges::upper_bound(times->second, until) -
         std::ranges::lower_bound(times->second, from);
}

const std::deque<Exchange>& WireLog::exchanges(const std::string& broker,
                                               const std::string& query_id) {
  return queries_[{broker, query_id}];
}

}  // namespace cuvee::sim::check
