#include "broker/sql/terms.h"

#include <fmt/format.h>

#include "broker/sql/errors.h"

namespace cuvee {
namespace {

/// The estimated memory of one term.
constexpr std::size_t term_bytes = 128;

std::size_t name_bytes(const Expression& expression) { return expression.name.size(); }

std::size_t name_bytes(const ast::Node& node) { return node.name.size() + node.qualifier.size(); }

template <class Tree>
std::size_t count_tree_terms(const Tree& tree) {
  std::size_t terms = count_terms(tree.value) + name_bytes(tree) / term_bytes;
  for (const Tree& operand : tree.operands) {
    terms += count_tree_terms(operand);
  }
  return terms;
}

}  // namespace

std::size_t count_terms(const Value& value) {
  if (value.is_null()) {
    return 1;
  }
  if (!is_array(value.type())) {
    return 1 +
           (storage_of(value.type()) == Storage::text ? value.as_text().size() / term_bytes : 0);
  }
  std::size_t terms = 1;
  for (const Value& element : value.elements()) {
    terms += count_terms(element);
  }
  return terms;
}

std::size_t count_terms(const Expression& expression) { return count_tree_terms(expression); }

std::size_t count_terms(const ast::Node& node) { return count_tree_terms(node); }

QueryStatus TermBudget::spend(std::size_t terms, ast::Position position) {
  spent_ += terms;
  if (spent_ > sql_terms_max) {
    return error_at(
        code_, fmt::format("Written out, the query passes the limit of {} terms", sql_terms_max),
        position);
  }
  return {};
}

}  // namespace cuvee
