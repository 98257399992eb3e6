#include "broker/sql/table_references.h"

#include <deque>
#include <utility>

#include "broker/base/text.h"

namespace cuvee {
namespace {

class ReferenceCollector {
 public:
  /// A WITH query, and through `earlier` all those that it can name.
  struct WithEntry {
    const ast::NamedQuery* query;
    WithEntry* earlier;
    bool is_visited = false;
  };

  void visit(const ast::Query& query, WithEntry* with) {
    std::deque<WithEntry> own;
    for (const ast::NamedQuery& entry : query.with) {
      with = &own.emplace_back(WithEntry{&entry, with});
    }
    const ast::Select& body = query.body;
    visit_each(query.operands, with);
    visit_each(query.rows, with);
    visit_each(body.from, with);
    visit_each(body.where, with);
    visit_each(body.group_by, with);
    visit_each(body.items, with);
    visit_each(body.having, with);
    visit_each(body.qualify, with);
    visit_each(query.order_by, with);
    for (const ast::NamedWindow& named : body.windows) {
      visit(named.window, with);
    }
  }

  std::vector<const ast::Source*> found;

 private:
  /// Takes a list, or a pointer or optional that may be empty.
  template <class Parts>
  void visit_each(const Parts& parts, WithEntry* with) {
    if constexpr (std::ranges::range<Parts>) {
      for (const auto& part : parts) {
        visit(part, with);
      }
    } else if (parts) {
      visit(*parts, with);
    }
  }

  void visit(const std::vector<ast::Node>& row, WithEntry* with) { visit_each(row, with); }
  void visit(const ast::SelectItem& item, WithEntry* with) { visit(item.expression, with); }
  void visit(const ast::OrderItem& item, WithEntry* with) { visit(item.expression, with); }

  void visit(const ast::Window& window, WithEntry* with) {
    visit_each(window.partition_by, with);
    visit_each(window.order_by, with);
  }

  void visit(const ast::Node& node, WithEntry* with) {
    visit_each(node.operands, with);
    visit_each(node.query, with);
    visit_each(node.window, with);
  }

  void visit(const ast::Source& source, WithEntry* with) {
    if (const auto& join = source.join) {
      visit(join->left, with);
      visit(join->right, with);
      visit_each(join->on, with);
      visit_each(join->match_condition, with);
      return;
    }
    if (source.query) {
      visit(*source.query, with);
      return;
    }
    for (WithEntry* entry = with; entry != nullptr && !source.call; entry = entry->earlier) {
      if (equals_ignoring_case(entry->query->name, source.table)) {
        if (!std::exchange(entry->is_visited, true)) {
          visit(*entry->query->query, entry->earlier);
        }
        return;
      }
    }
    found.push_back(&source);
  }
};

}  // namespace

std::vector<const ast::Source*> table_references(const ast::Query& query) {
  ReferenceCollector collector;
  collector.visit(query, nullptr);
  return std::move(collector.found);
}

}  // namespace cuvee
