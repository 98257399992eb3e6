#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "broker/protocol/query_error.h"
#include "sim/federation/client.h"
#include "sim/scenario/row_diff.h"

namespace cuvee::sim {

/// A broker's response as a client sees it. Its cells stay JSON, so that their form is judged too.
struct ClientAnswer {
  Json json;
  std::optional<AnswerTable> table;
  std::vector<QueryError> errors;

  [[nodiscard]] std::set<int> error_codes() const;
};

[[nodiscard]] Result<ClientAnswer> read_client_answer(std::string_view body);
/// The error says why there is no answer: no reply, an HTTP status, or a body that is none.
[[nodiscard]] Result<ClientAnswer> answer_in(const Reply& reply);

/// From best to worst.
enum class AnswerKind {
  complete,
  flagged,  ///< It has rows, and says that they may not be all.
  cancelled,
  failed,  ///< It has no rows.
  silent,  ///< It passes for complete and is not. The answer alone cannot tell that.
};

[[nodiscard]] AnswerKind kind_of(const Result<ClientAnswer>& answer);
[[nodiscard]] std::string_view name_of(AnswerKind kind);

/// For a page: `errors`, and `failure` or `table`. With `expected` rows, also the table `expected`.
/// A table has `columns`, `row_count`, and some `rows`, each with its `cells` as text and whether
/// it `differs`. Rows that differ are the last to be left out.
[[nodiscard]] Json picture_of(const Result<ClientAnswer>& answer, const Json* expected = nullptr);

}  // namespace cuvee::sim
