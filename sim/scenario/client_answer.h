#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "broker/data/query_error.h"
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
/// Reads the answer in a reply. The error says why there is none: no reply, an HTTP status, or a
/// body that is not a broker's response.
[[nodiscard]] Result<ClientAnswer> answer_in(const HttpResult& reply);

/// How an answer turned out, from best to worst.
enum class AnswerKind {
  complete,
  flagged,  ///< The answer has rows, and says that some may be missing.
  cancelled,
  failed,  ///< The answer has no rows.
  silent,  ///< The answer passes for complete and is not. Only a comparison can show that.
};

[[nodiscard]] AnswerKind kind_of(const Result<ClientAnswer>& answer);
[[nodiscard]] std::string_view name_of(AnswerKind kind);

/// Describes an answer for an HTML page, as `errors` and either `failure` or `table`. With
/// `expected` rows there is also the table `expected`. A table has `columns`, `row_count`, and some
/// `rows`, each with its `cells` as text and whether it `differs`. Rows that differ are the last to
/// be left out.
[[nodiscard]] Json page_data_of(const Result<ClientAnswer>& answer, const Json* expected = nullptr);

}  // namespace cuvee::sim
