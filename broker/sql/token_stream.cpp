#include "broker/sql/token_stream.h"

#include <fmt/format.h>

#include "broker/sql/errors.h"
#include "broker/sql/parser.h"

namespace cuvee {

bool TokenStream::at_any(std::initializer_list<std::string_view> spellings) const {
  return std::ranges::any_of(spellings, [&](std::string_view word) { return peek().is(word); });
}

const Token& TokenStream::take() {
  const Token& token = peek();
  ++next_;
  return token;
}

bool TokenStream::accept(std::string_view spelling) {
  const bool found = peek().is(spelling);
  next_ += found ? 1 : 0;
  return found;
}

QueryStatus TokenStream::expect(std::string_view spelling) {
  if (!accept(spelling)) {
    return unexpected(fmt::format("\"{}\"", spelling));
  }
  return {};
}

QueryResult<std::string> TokenStream::expect_name(std::string_view what) {
  if (!peek().is_name()) {
    return unexpected(what);
  }
  if (peek().text.size() > sql_name_bytes_max) {
    return syntax_error(fmt::format("A name passes the limit of {} bytes", sql_name_bytes_max),
                        position());
  }
  return take().content();
}

QueryResult<std::string> TokenStream::expect_dotted_name(std::string_view what) {
  CUVEE_ASSIGN(std::string name, expect_name(what));
  while (accept(".")) {
    CUVEE_ASSIGN(const std::string part, expect_name(what));
    name += "." + part;
  }
  return name;
}

QueryStatus TokenStream::descend() {
  if (++depth_ > sql_depth_max) {
    return nested_too_deep(position());
  }
  return {};
}

void TokenStream::note_multi_stage(std::string_view feature) {
  note_multi_stage(needs_multi_stage(feature, position()));
}

void TokenStream::note_multi_stage(QueryError refusal) {
  if (!note_) {
    note_ = std::move(refusal);
  }
}

QueryError TokenStream::unexpected(std::string_view expected) const {
  const std::string found = at_end() ? "the end" : fmt::format("\"{:.60}\"", peek().text);
  return syntax_error(fmt::format("Expected {} but found {}", expected, found), position());
}

}  // namespace cuvee
