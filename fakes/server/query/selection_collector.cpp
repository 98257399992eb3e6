#include <algorithm>

#include "broker/base/containers.h"
#include "broker/compute/stop.h"
#include "fakes/server/query/collector.h"

namespace cuvee::fakes {

namespace {

class SelectionCollector final : public Collector {
 public:
  SelectionCollector(CollectorSetup setup, std::vector<Evaluator> items, Batch empty,
                     std::optional<Ordering> ordering)
      : stop_(setup.stop),
        // Only an ordered selection makes room for the offset.
        rows_max_(setup.shape.limit + (ordering ? setup.shape.offset : 0)),
        items_(std::move(items)),
        ordering_(std::move(ordering)),
        kept_(std::move(empty)) {}

  QueryResult<std::size_t> add(const Batch& rows) override {
    const std::size_t count =
        ordering_ ? rows.row_count() : std::min(rows.row_count(), rows_max_ - kept_.row_count());
    const Batch first = count < rows.row_count() ? rows.slice(0, count) : Batch();
    for (std::size_t index = 0; index < items_.size(); ++index) {
      Column scratch;
      CUVEE_ASSIGN(const Column* column,
                   items_[index].view(first.columns.empty() ? rows : first, scratch));
      kept_.columns[index].append_all(*column);
    }
    if (ordering_ && kept_.row_count() >= 2 * rows_max_ + rows_between_stops) {
      CUVEE_TRY(keep_top());
    }
    return count;
  }

  [[nodiscard]] bool is_full() const override {
    return !ordering_ && kept_.row_count() >= rows_max_;
  }

  QueryResult<Batch> finish(Metadata& metadata) override {
    if (ordering_) {
      CUVEE_TRY(keep_top());
      metadata.numbers[MetadataKey::sorted] = 1;
    }
    return std::move(kept_);
  }

 private:
  QueryStatus keep_top() {
    CUVEE_ASSIGN(const std::vector<RowIndex> top, ordering_->top(kept_, rows_max_, stop_));
    kept_ = kept_.take(top);
    return {};
  }

  const StopFlag& stop_;
  std::size_t rows_max_;
  std::vector<Evaluator> items_;
  std::optional<Ordering> ordering_;
  Batch kept_;
};

}  // namespace

QueryResult<std::unique_ptr<Collector>> collect_selection(CollectorSetup setup,
                                                          const Layout& input) {
  const Semantics semantics = setup.options.semantics();
  std::vector<Expression> wanted = transformed(setup.shape.order, &SortKey::expression);
  std::ranges::copy(setup.shape.keys, std::back_inserter(wanted));

  Layout output;
  std::vector<Evaluator> items;
  for (const Expression& expression : wanted) {
    if (!output.find(expression)) {
      CUVEE_ASSIGN(Evaluator item, Evaluator::compile(expression, input, semantics));
      output.add(expression, item.type());
      items.push_back(std::move(item));
    }
  }
  std::optional<Ordering> ordering;
  if (!setup.shape.order.empty()) {
    CUVEE_ASSIGN(ordering, Ordering::compile(setup.shape.order, output, semantics));
  }
  return std::make_unique<SelectionCollector>(setup, std::move(items), output.empty_batch(),
                                              std::move(ordering));
}

}  // namespace cuvee::fakes
