#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "broker/base/time.h"
#include "broker/data/time_zone.h"
#include "broker/sql/lexer.h"
#include "broker/sql/terms.h"

namespace cuvee {

/// The parser's place among the tokens. It never moves past the end.
class TokenStream {
 public:
  TokenStream(std::vector<Token> tokens, TimeOfDay now, DefaultZone zone = {})
      : tokens_(std::move(tokens)), now_(now), zone_(zone) {}

  /// What now() means in this text.
  [[nodiscard]] TimeOfDay now() const { return now_; }
  /// The zone in which a TIMESTAMP literal is read.
  [[nodiscard]] DefaultZone zone() const { return zone_; }

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  [[nodiscard]] ast::Position position() const { return peek().position; }
  [[nodiscard]] bool at_end() const { return peek().kind == Token::Kind::end; }
  [[nodiscard]] bool at_any(std::initializer_list<std::string_view> spellings) const;
  const Token& take();

  /// Takes the next token if it is that word or symbol.
  bool accept(std::string_view spelling);
  [[nodiscard]] QueryStatus expect(std::string_view spelling);
  /// `what` says what the name is for, such as "a table name".
  [[nodiscard]] QueryResult<std::string> expect_name(std::string_view what);
  /// Reads one name, or several that are joined by dots. The result keeps the dots.
  [[nodiscard]] QueryResult<std::string> expect_dotted_name(std::string_view what);
  /// The error for the next token, where `expected` should have stood.
  [[nodiscard]] QueryError unexpected(std::string_view expected) const;

  /// Goes one level deeper into the grammar, and fails past sql_depth_max. ascend() undoes it.
  [[nodiscard]] QueryStatus descend();
  void ascend() { --depth_; }

  /// Counts one more copy of a part that was written once.
  [[nodiscard]] QueryStatus repeat(const ast::Node& part) {
    return copies_.spend(count_terms(part), position());
  }

  /// Notes that `feature`, which comes next, is beyond the single-stage dialect.
  void note_multi_stage(std::string_view feature);
  void note_multi_stage(QueryError refusal);
  /// Why the single-stage dialect refuses the text: the first note_multi_stage(), if any.
  [[nodiscard]] const std::optional<QueryError>& multi_stage_note() const { return note_; }

 private:
  std::vector<Token> tokens_;
  TimeOfDay now_;
  DefaultZone zone_;
  std::size_t next_ = 0;
  int depth_ = 0;
  TermBudget copies_{ErrorCode::sql_parsing};
  std::optional<QueryError> note_;
};

}  // namespace cuvee
