#pragma once

#include <utility>

#include "broker/sql/token_stream.h"

namespace cuvee {

void add_operand(ast::Node& call, ast::Node operand);

template <class... Nodes>
[[nodiscard]] ast::Node call_node(Op op, ast::Position position, Nodes... operands) {
  ast::Node call{.kind = ast::Node::Kind::call, .position = position, .op = op};
  (add_operand(call, std::move(operands)), ...);
  return call;
}

/// A call that is written by name, as yet without operands. The name may be that of an operator.
[[nodiscard]] ast::Node named_call_node(std::string name, ast::Position position);

/// Reads a comma-separated list of one expression or more, and appends them to the call.
[[nodiscard]] QueryStatus parse_operands(TokenStream& tokens, ast::Node& call);
/// Reads a call from the function's name to its last bracket. FILTER gives filter(call, condition).
[[nodiscard]] QueryResult<ast::Node> parse_call(TokenStream& tokens);
/// Reads JDBC's escape {fn name(...)}.
[[nodiscard]] QueryResult<ast::Node> parse_escaped_call(TokenStream& tokens);
/// Reads a CASE expression, as the call case(when, then, ..., else).
[[nodiscard]] QueryResult<ast::Node> parse_case(TokenStream& tokens);

}  // namespace cuvee
