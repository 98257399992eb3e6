#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "broker/base/json_fields.h"
#include "broker/base/text.h"
#include "broker/compute/partition_function.h"
#include "broker/data/date_time_format.h"
#include "sim/check/invariants/settings.h"
#include "sim/check/record/shard_call.h"
#include "sim/check/record/tokens.h"

// A broker asks for nothing that a filter plainly rules out. That whatever it leaves out cannot
// match is checked in sim/check/search.

namespace cuvee::sim::check {
namespace {

/// Pinot takes no segment from before 1971, so an earlier time prunes nothing.
constexpr std::int64_t earliest_time_ms = 31'536'000'000;
constexpr std::size_t small_cluster_segments = 5000;

/// Is given a comparison of the column, and the literals that it is compared with. Says whether no
/// row can meet it.
using ComparisonTest = std::function<bool(Op, const std::vector<Value>&)>;

bool is_ruled_out(const Expression& filter, const Field& field, const ComparisonTest& test) {
  const auto holds = [&](const Expression& part) { return is_ruled_out(part, field, test); };
  if (filter.is_call(Op::logical_and, Op::logical_or)) {
    return filter.op == Op::logical_and ? std::ranges::any_of(filter.operands, holds)
                                        : std::ranges::all_of(filter.operands, holds);
  }
  if (!filter.is_call(Op::equals, Op::in, OpFamily::inequality, Op::between) ||
      filter.operands[0] != Expression::identifier(field.name)) {
    return false;
  }
  std::vector<Value> literals;
  for (const Expression& operand : std::span(filter.operands).subspan(1)) {
    const bool is_plain = operand.is_literal() && !operand.value.is_null() &&
                          (storage_of(operand.value.type()) == storage_of(field.type));
    Result<Value> literal = parse_value(field.type, to_string(operand.value));
    if (!is_plain || !literal) {
      return false;
    }
    literals.push_back(*std::move(literal));
  }
  return test(filter.op, literals);
}

/// Whether the filter pins the column to values none of which is `wanted`.
bool is_pinned_elsewhere(const Expression& filter, const Field& field,
                         const std::function<bool(const Value&)>& wanted) {
  return is_ruled_out(filter, field, [&](Op op, const std::vector<Value>& literals) {
    return (op == Op::equals || op == Op::in) && std::ranges::none_of(literals, wanted);
  });
}

bool is_out_of_time(const Expression& filter, const Field& field, const SegmentMetadata& segment) {
  const Result<DateTimeFormat> format = DateTimeFormat::of_cells(field);
  if (!format || !format->keeps_order() || format->is_pattern() != (field.type == Type::string) ||
      !segment.start_time_ms || segment.end_time_ms < earliest_time_ms) {
    return false;
  }
  return is_ruled_out(filter, field, [&](Op op, const std::vector<Value>& literals) {
    std::vector<std::int64_t> times;
    for (const Value& literal : literals) {
      const std::string cell =
          field.type == Type::string ? literal.as_text() : std::to_string(literal.as_integer());
      const Result<std::int64_t> time = format->to_milliseconds(cell);
      if (!time || (format->is_pattern() && format->from_milliseconds(*time) != cell)) {
        return false;
      }
      times.push_back(*time);
    }
    const auto is_before = [&](std::int64_t time) { return time < *segment.start_time_ms; };
    const auto is_after = [&](std::int64_t time) { return time > *segment.end_time_ms; };
    switch (op) {
      case Op::less:
      case Op::less_or_equal:
        return is_before(times.front());
      case Op::greater:
      case Op::greater_or_equal:
        return is_after(times.front());
      case Op::between:
        return is_after(times.front()) || is_before(times.back());
      default:
        return std::ranges::all_of(times, [&](auto at) { return is_before(at) || is_after(at); });
    }
  });
}

bool is_of_other_partitions(const Expression& filter, const Schema& schema,
                            const ColumnPartitions& held) {
  const Field* field = schema.find(held.column);
  const auto function = PartitionFunction::named(held.function, held.partition_count);
  if (field == nullptr || !function || !held.function_config.empty() ||
      (!is_whole_type(field->type) && field->type != Type::string)) {
    return false;
  }
  return is_pinned_elsewhere(filter, *field, [&](const Value& value) {
    const Result<std::int64_t> partition = function->partition_of(value);
    return !partition || std::ranges::count(held.numbers, *partition) > 0;
  });
}

const Schema* schema_asked(const SettingsCase& run, const Exchange& exchange) {
  const auto& schemas = run.answer.history.at(exchange.cluster).schemas;
  const auto found = schemas.find(raw_table_name(exchange.table));
  return found != schemas.end() && found->second.latest() ? &*found->second.latest() : nullptr;
}

/// In a large cluster, a broker reads the metadata only of tables that name a pruner.
bool is_small_cluster(const SettingsCase& run, const std::string& cluster) {
  std::size_t segments = 0;
  for (const auto& [name, table] : run.answer.history.at(cluster).tables) {
    segments += table.replicas().partitions().size();
  }
  return segments <= small_cluster_segments &&
         run.keys.text("cuvee.broker.small.cluster.segments").empty();
}

std::optional<std::string> check_segments_asked(const SettingsCase& run,
                                                const CurrentRecords& records,
                                                const Exchange& exchange, const Schema& schema) {
  const TableConfig* config =
      run.answer.history.at(exchange.cluster).tables.at(exchange.table).config();
  // A partition of an upsert table is read whole, and a drifted replica need not obey the metadata.
  if (config == nullptr || config->is_upsert || run.answer.intent.counts_replicas) {
    return std::nullopt;
  }
  const Expression& filter = *exchange.request->query.filter;
  const Field* time_field =
      std::ranges::count(JsonFields(config->json).texts("routing.segmentPrunerTypes"), "time") > 0
          ? schema.find(config->time_column)
          : nullptr;
  for (const std::string& name : exchange.segments) {
    const Result<SegmentMetadata> segment = records.read<SegmentMetadata>(
        exchange.cluster, fmt::format("PROPERTYSTORE/SEGMENTS/{}/{}", exchange.table, name));
    if (!segment || segment->total_docs <= 0 || segment->realtime_status == "IN_PROGRESS" ||
        segment->realtime_status == "COMMITTING") {
      continue;
    }
    const auto rules_it_out = [&](const ColumnPartitions& held) {
      return is_of_other_partitions(filter, schema, held) &&
             is_small_cluster(run, exchange.cluster);
    };
    if ((time_field != nullptr && is_out_of_time(filter, *time_field, *segment)) ||
        std::ranges::any_of(segment->partitions, rules_it_out)) {
      return fmt::format("it asks for {} of {}/{}, whose metadata rules out {}", name,
                         exchange.cluster, exchange.table, to_string(filter));
    }
  }
  return std::nullopt;
}

/// Only a sharding key that is a bare column is checked.
std::optional<std::string> check_shard_asked(const SettingsCase& run, const Exchange& exchange,
                                             const Schema& schema) {
  const Intent& intent = run.answer.intent;
  const std::vector<SqlToken> key = split_sql(intent.sharding_keys.begin()->second);
  const Field* field = key.size() == 1 ? schema.find(key[0].text) : nullptr;
  const ShardList& list = run.answer.facts.shard_lists.at(ShardCall::from_name(intent.table)->list);
  const auto is_its_own = [&](const Value& value) {
    return list.clusters[list.owner_of(value.as_integer())] == exchange.cluster;
  };
  if (field != nullptr && is_whole_type(field->type) &&
      is_pinned_elsewhere(*exchange.request->query.filter, *field, is_its_own) &&
      !is_pinned_elsewhere(*exchange.request->query.filter, *field, [](auto&) { return true; })) {
    return fmt::format("it asks shard {}, which owns no key that its filter allows",
                       exchange.cluster);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> check_pruning_done(const SettingsCase& run,
                                              const CurrentRecords& records) {
  const Intent& intent = run.answer.intent;
  for (const Exchange& exchange : run.answer.exchanges) {
    const ClusterHistory& cluster = run.answer.history.at(exchange.cluster);
    const Schema* schema = schema_asked(run, exchange);
    if (!exchange.request->query.filter || schema == nullptr || !cluster.tampered.empty() ||
        !records.is_known(run.answer.broker, exchange.cluster, run.answer.began)) {
      continue;
    }
    std::optional<std::string> summary = check_segments_asked(run, records, exchange, *schema);
    if (!summary && intent.shape == Intent::Shape::one_table && !intent.sharding_keys.empty()) {
      summary = check_shard_asked(run, exchange, *schema);
    }
    if (summary) {
      return summary;
    }
  }
  return std::nullopt;
}

}  // namespace cuvee::sim::check
