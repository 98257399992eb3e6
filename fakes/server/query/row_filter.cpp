#include "fakes/server/query/row_filter.h"

#include "broker/base/containers.h"
#include "broker/compute/filter.h"

namespace cuvee::fakes {

namespace {

Expression all_of_terms(const std::vector<const Expression*>& terms) {
  return Expression::call(Op::logical_and, transformed(terms, [](auto* term) { return *term; }));
}

}  // namespace

RowFilter::RowFilter(const Expression& filter, const ColumnSource& source, Semantics semantics)
    : source_(source), semantics_(semantics) {
  Stage rest;
  sort_terms(filter, rest);
  if (!rest.terms.empty()) {
    stages_.push_back(std::move(rest));
  }
  for (Stage& stage : stages_) {
    for (const Expression* term : stage.terms) {
      collect_columns(*term, stage.columns);
    }
  }
}

void RowFilter::sort_terms(const Expression& filter, Stage& rest) {
  if (filter.is_call(Op::logical_and) && filter.operands.size() > 1) {
    for (const Expression& operand : filter.operands) {
      sort_terms(operand, rest);
    }
  } else if (compares_a_column(filter)) {
    stages_.push_back({{&filter}});
  } else {
    rest.terms.push_back(&filter);
  }
}

QueryStatus RowFilter::compile(std::span<const NamedSegment> segments) {
  for (Stage& stage : stages_) {
    if (!stage.test || !source_.fits(stage.layout, segments)) {
      CUVEE_ASSIGN(Layout layout, source_.layout_of(stage.columns, segments));
      CUVEE_ASSIGN(stage.test, stage.terms.size() == 1
                                   ? compile_filter(*stage.terms[0], layout, semantics_)
                                   : compile_filter(all_of_terms(stage.terms), layout, semantics_));
      stage.layout = std::move(layout);
    }
  }
  return {};
}

QueryStatus RowFilter::narrow(RowSelection& selection) const {
  for (auto stage = stages_.begin(); stage != stages_.end() && !selection.rows.empty(); ++stage) {
    CUVEE_TRY(ColumnSource::cache(stage->layout, selection));
    CUVEE_ASSIGN(const Batch rows, source_.read(stage->layout, selection));
    CUVEE_ASSIGN(std::vector<RowIndex> kept, matching_rows(*stage->test, rows));
    for (RowIndex& row : kept) {
      row = selection.rows[row];
    }
    selection.rows = std::move(kept);
  }
  return {};
}

}  // namespace cuvee::fakes
