#include "broker/execute/window_functions.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "broker/bind/multi_stage/typing.h"
#include "broker/compute/functions/functions.h"

namespace cuvee {
namespace {

using RowRange = Column::Range;

/// `row + distance`, held within the partition.
std::size_t shift_within(RowRange partition, std::size_t row, std::int64_t distance) {
  const auto before = static_cast<std::int64_t>(row - partition.begin);
  const auto after = static_cast<std::int64_t>(partition.end - row);
  return row + static_cast<std::size_t>(std::clamp(distance, -before, after));
}

std::vector<RowRange> frames_of(const ast::Frame& frame, const WindowBounds& bounds) {
  std::vector<RowRange> frames = bounds.partitions;
  for (std::size_t row = 0; row < frames.size(); ++row) {
    const RowRange partition = frames[row];
    if (frame.start) {
      frames[row].begin =
          frame.counts_rows ? shift_within(partition, row, *frame.start) : bounds.peers[row].begin;
    }
    if (frame.end) {
      frames[row].end =
          frame.counts_rows ? shift_within(partition, row + 1, *frame.end) : bounds.peers[row].end;
    }
  }
  return frames;
}

QueryStatus as_query_status(const Status& status) {
  return status ? QueryStatus() : execution_error(status.error().message);
}

/// Frames that overlap are put together from the states of aligned runs of 1, 2, 4... rows, of
/// which each frame needs at most two of each length.
QueryStatus merge_runs(const Aggregate& aggregate, const Column& values,
                       std::vector<RowRange> frames, Accumulator& totals,
                       const Execution& execution) {
  std::vector<GroupId> runs(values.size());
  std::iota(runs.begin(), runs.end(), 0);
  std::unique_ptr<Accumulator> level = aggregate.start();
  level->grow(runs.size());
  CUVEE_TRY(as_query_status(level->update(values, runs)));
  for (bool is_open = true; is_open;) {
    CUVEE_TRY(execution.checkpoint(level->heap_bytes() + totals.heap_bytes()));
    const Column states = level->states();
    std::vector<RowIndex> parts;
    std::vector<GroupId> owners;
    is_open = false;
    for (GroupId owner = 0; owner < frames.size(); ++owner) {
      auto& [begin, end] = frames[owner];
      if (begin < end && begin % 2 == 1) {
        parts.push_back(static_cast<RowIndex>(begin++));
      }
      if (begin < end && end % 2 == 1) {
        parts.push_back(static_cast<RowIndex>(--end));
      }
      owners.resize(parts.size(), owner);
      frames[owner] = begin < end ? RowRange{begin / 2, end / 2} : RowRange();
      is_open = is_open || begin < end;
    }
    CUVEE_TRY(as_query_status(totals.merge(states.take(parts), owners)));
    runs.resize(states.size());
    for (GroupId run = 0; run < runs.size(); ++run) {
      runs[run] = run / 2;
    }
    level = aggregate.start();
    level->grow((runs.size() + 1) / 2);
    CUVEE_TRY(is_open ? as_query_status(level->merge(states, runs)) : QueryStatus());
  }
  return {};
}

QueryResult<Column> aggregate_frames(const Aggregate& aggregate, const Batch& rows,
                                     std::span<const RowRange> frames, const Execution& execution) {
  CUVEE_ASSIGN(const Column values, aggregate.argument.evaluate(rows));
  std::vector<RowRange> distinct;
  std::vector<RowIndex> frame_of_row;
  bool overlaps = false;
  for (const RowRange frame : frames) {
    if (distinct.empty() || frame.begin != distinct.back().begin ||
        frame.end != distinct.back().end) {
      overlaps = overlaps || (!distinct.empty() && frame.begin < distinct.back().end);
      distinct.push_back(frame);
    }
    frame_of_row.push_back(static_cast<RowIndex>(distinct.size() - 1));
  }
  const std::unique_ptr<Accumulator> totals = aggregate.start();
  totals->grow(distinct.size());
  if (overlaps) {
    CUVEE_TRY(merge_runs(aggregate, values, std::move(distinct), *totals, execution));
  } else {
    std::vector<GroupId> owners(values.size(), no_group);
    for (GroupId owner = 0; owner < distinct.size(); ++owner) {
      for (std::size_t row = distinct[owner].begin; row < distinct[owner].end; ++row) {
        owners[row] = owner;
      }
    }
    for (std::size_t begin = 0; begin < owners.size(); begin += rows_between_stops) {
      const std::size_t count = std::min(rows_between_stops, owners.size() - begin);
      CUVEE_TRY(as_query_status(totals->update(values.slice(begin, begin + count),
                                               std::span(owners).subspan(begin, count))));
      CUVEE_TRY(execution.checkpoint(totals->heap_bytes()));
    }
  }
  return totals->finals().take(frame_of_row);
}

/// The first tiles have one row more than the others.
std::size_t tile_of(std::size_t position, std::size_t rows, std::size_t tiles) {
  const std::size_t size = rows / tiles;
  const std::size_t in_larger = (rows % tiles) * (size + 1);
  return position < in_larger ? position / (size + 1)
                              : rows % tiles + (position - in_larger) / size;
}

Column rank_rows(const Expression& call, const WindowBounds& bounds) {
  const bool is_dense = call.name == "denserank";
  const bool counts_ties = call.name == "rank";
  std::vector<std::int64_t> ranks(bounds.partitions.size());
  std::size_t rank = 0;
  for (std::size_t row = 0; row < ranks.size(); ++row) {
    const RowRange partition = bounds.partitions[row];
    if (is_dense) {
      rank = row == partition.begin ? 0 : rank + (row == bounds.peers[row].begin ? 1 : 0);
    } else if (call.operands.empty()) {
      rank = (counts_ties ? bounds.peers[row].begin : row) - partition.begin;
    } else {
      rank = tile_of(row - partition.begin, partition.end - partition.begin,
                     static_cast<std::size_t>(call.operands[0].value.as_integer()));
    }
    ranks[row] = static_cast<std::int64_t>(rank + 1);
  }
  return Column::of_integers(Type::int64, std::move(ranks));
}

Column neighbours_of(const Column& values, const Column& defaults, std::int64_t distance,
                     const WindowBounds& bounds) {
  Column result(values.type());
  for (std::size_t row = 0; row < values.size(); ++row) {
    const std::size_t other = shift_within(bounds.partitions[row], row, distance);
    const bool is_there =
        other < bounds.partitions[row].end && static_cast<std::int64_t>(other - row) == distance;
    result.append_row(is_there ? values : defaults, is_there ? other : row);
  }
  return result;
}

Column edges_of(const Column& values, std::span<const RowRange> frames, bool is_first,
                bool ignores_nulls) {
  std::vector<std::size_t> eligible;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (!ignores_nulls || !values.is_null(row)) {
      eligible.push_back(row);
    }
  }
  Column result(values.type());
  for (const RowRange frame : frames) {
    const auto first = std::ranges::lower_bound(eligible, frame.begin);
    const auto end = std::ranges::lower_bound(eligible, frame.end);
    if (first < end) {
      result.append_row(values, is_first ? *first : *std::prev(end));
    } else {
      result.append_null();
    }
  }
  return result;
}

}  // namespace

QueryResult<WindowFunction> WindowFunction::compile(const WindowCall& call, bool has_order,
                                                    const Layout& input) {
  WindowFunction function;
  function.call_ = call;
  const Expression& expression = call.column.expression;
  if (is_window_function(expression.name)) {
    CUVEE_ASSIGN(function.operands_, compile_all(expression.operands, input, relational_semantics));
    return function;
  }
  CUVEE_ASSIGN(function.aggregate_, Aggregate::compile(expression, input, relational_semantics));
  const std::string& name =
      (expression.is_call(Op::filter) ? expression.operands[0] : expression).name;
  const bool sees_all =
      (!call.frame.start && !call.frame.end) || (!has_order && !call.frame.counts_rows);
  // A state that grows with its rows would be held once for each row.
  const bool has_small_state = function.aggregate_->state_type != Type::object || name == "avg" ||
                               name == "sumprecision" || name.starts_with("var") ||
                               name.starts_with("stddev");
  if (!sees_all && (!has_small_state || name.starts_with("segment"))) {
    return invalid_query(fmt::format("Function {} over a moving frame is not supported", name));
  }
  return function;
}

QueryResult<Column> WindowFunction::evaluate(const Batch& rows, const WindowBounds& bounds,
                                             const Execution& execution) const {
  const Expression& call = call_.column.expression;
  if (aggregate_) {
    return aggregate_frames(*aggregate_, rows, frames_of(call_.frame, bounds), execution);
  }
  if (operands_.empty() || call.name == "ntile") {
    return rank_rows(call, bounds);
  }
  CUVEE_ASSIGN(const ColumnViews views, ColumnViews::of(operands_, rows));
  if (call.name == "lag" || call.name == "lead") {
    const std::int64_t distance = call.operands[1].value.as_integer();
    return neighbours_of(*views.columns[0], *views.columns[2],
                         call.name == "lag" ? -distance : distance, bounds);
  }
  return edges_of(*views.columns[0], frames_of(call_.frame, bounds), call.name == "firstvalue",
                  call_.ignores_nulls);
}

}  // namespace cuvee
