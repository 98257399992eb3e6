#include "broker/bind/single_stage/overrides.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/sql/productions.h"

namespace cuvee {
namespace {

/// Pinot compares a key as it was written with a query in which it has corrected the case of
/// columns, folded constants and spelt out aggregates. A key that those steps change matches
/// nothing.
bool is_as_written(const ast::Node& written, const Expression& resolved) {
  if (written.kind == ast::Node::Kind::column) {
    return written.qualifier.empty() && written.name == resolved.name;
  }
  return written.kind != ast::Node::Kind::call ||
         (resolved.spelling().ends_with(callee_of(written).spelling()) &&
          std::ranges::equal(written.operands, resolved.operands, is_as_written));
}

}  // namespace

std::vector<ast::Override> parse_overrides(const std::map<std::string, std::string>& entries,
                                           TimeOfDay now, DefaultZone zone) {
  std::vector<ast::Override> parsed;
  for (const auto& [key, replacement] : entries) {
    QueryResult<ast::Node> from = parse_plain_expression(key, now, zone);
    QueryResult<ast::Node> to = parse_plain_expression(replacement, now, zone);
    if (from && to) {
      parsed.push_back({key, *std::move(from), *std::move(to)});
    }
  }
  return parsed;
}

OverrideMatcher::OverrideMatcher(std::span<const ast::Override> entries, const Schema& schema,
                                 Semantics semantics) {
  for (const ast::Override& entry : entries) {
    QueryResult<Expression> key = Resolver("", schema, semantics).resolve(entry.from);
    if (key && is_as_written(entry.from, *key)) {
      keys_.add(*std::move(key));
      entries_.push_back(&entry);
    }
  }
}

QueryResult<Expression> OverrideMatcher::apply(Expression expression, Replacer replace) const {
  if (keys_.empty()) {
    return expression;
  }
  if (const std::optional<std::size_t> place = keys_.find(expression)) {
    return replace(*entries_[*place], expression);
  }
  for (Expression& operand : expression.operands) {
    CUVEE_ASSIGN(operand, apply(std::move(operand), replace));
  }
  return expression;
}

QueryResult<Expression> resolve_replacement(const ast::Override& entry, Resolver& resolver) {
  QueryResult<Expression> replacement = resolver.resolve(entry.to);
  if (!replacement) {
    return named_error(
        ErrorCode::query_execution,
        fmt::format("The table's expressionOverrideMap replaces {} by what cannot be computed: {}",
                    entry.key, replacement.error().message));
  }
  return replacement;
}

}  // namespace cuvee
