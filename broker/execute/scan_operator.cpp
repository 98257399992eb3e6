#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "broker/base/containers.h"
#include "broker/execute/operators.h"

namespace cuvee {
namespace {

class ScanOperator final : public Operator {
 public:
  ScanOperator(const Leaf& leaf, std::size_t leaf_index)
      : Operator(leaf.output, {}), leaf_(leaf), leaf_index_(leaf_index) {}

  [[nodiscard]] std::string describe() const override {
    if (leaf_.narrowed_columns.empty()) {
      return fmt::format("GATHER(table:{})", leaf_.table);
    }
    return fmt::format("GATHER(table:{}, round:{}, joinKeys:[{}])", leaf_.table, leaf_.round + 1,
                       join_expressions(leaf_.narrowed_columns));
  }
  [[nodiscard]] std::optional<std::size_t> leaf() const override { return leaf_index_; }

  [[nodiscard]] QueryResult<std::vector<Batch>> run_in_parts(Execution& execution) const override {
    CUVEE_ASSIGN(std::vector<Batch> parts, take_replies(execution));
    std::size_t rows = 0;
    for (const Batch& part : parts) {
      rows += part.row_count();
      execution.work.bytes_held += byte_size(part);
    }
    CUVEE_TRY(record_output(execution.work, rows));
    return parts;
  }

 private:
  /// The last reader takes the rows, which then no longer count as held. The others get copies.
  QueryResult<std::vector<Batch>> take_replies(Execution& execution) const {
    Workspace& work = execution.work;
    const bool is_last_reader = --work.readers[leaf_index_] == 0;
    std::vector<Batch> parts;
    for (LeafRows& reply : work.inputs[leaf_index_]) {
      CUVEE_TRY(check_stop(execution.stop));
      if (reply.groups_limit_reached && leaf_.fails_when_cut) {
        return too_many_rows(work.usage);
      }
      work.bytes_held -= is_last_reader ? std::min(work.bytes_held, byte_size(reply.rows)) : 0;
      parts.push_back(is_last_reader ? std::exchange(reply.rows, {}) : Batch(reply.rows));
    }
    return parts;
  }

  [[nodiscard]] Batch room_for(std::span<const Batch> parts) const {
    Batch rows = layout().empty_batch();
    for (std::size_t index = 0; index < rows.columns.size(); ++index) {
      std::size_t slots = 0;
      std::size_t characters = 0;
      for (const Batch& part : parts) {
        slots += part.columns[index].slot_count();
        characters += part.columns[index].characters().size();
      }
      rows.columns[index].reserve(slots);
      rows.columns[index].reserve_text(characters);
    }
    return rows;
  }

  QueryResult<Batch> apply(std::vector<Batch> /*inputs*/, Execution& execution) const override {
    CUVEE_ASSIGN(std::vector<Batch> parts, take_replies(execution));
    if (parts.size() == 1) {
      return std::move(parts.front());
    }
    Batch rows = room_for(parts);
    for (Batch& part : parts) {
      CUVEE_TRY(check_stop(execution.stop));
      rows.append_all(std::exchange(part, {}));
    }
    return rows;
  }

  std::optional<double> estimate_from_inputs(std::span<const double> /*input_rows*/,
                                             const Workspace& work,
                                             double& /*pairs*/) const override {
    const auto rows_of = [](const LeafRows& reply) { return reply.rows.row_count(); };
    return static_cast<double>(total_of(work.inputs[leaf_index_], rows_of));
  }

  [[nodiscard]] QueryError too_many_rows(RunUsage& usage) const {
    usage.groups_limit_reached = leaf_.kind == Leaf::Kind::aggregation;
    return {
        ErrorCode::resource_limit_exceeded,
        usage.groups_limit_reached
            ? fmt::format("A server of table {} reached the limit of {} groups, which is the "
                          "option numGroupsLimit",
                          leaf_.table, leaf_.limit)
            : fmt::format("A server of table {} has more than {} rows to send, which is the most "
                          "for one request under this cuvee.broker.query.memory.bytes. Filter or "
                          "group the table before it is joined",
                          leaf_.table, leaf_.limit - 1)};
  }

  Leaf leaf_;
  std::size_t leaf_index_;
};

}  // namespace

OperatorPtr make_scan(const Leaf& leaf, std::size_t leaf_index) {
  return std::make_shared<ScanOperator>(leaf, leaf_index);
}

}  // namespace cuvee
