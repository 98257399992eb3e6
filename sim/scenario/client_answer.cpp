#include "sim/scenario/client_answer.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/containers.h"

namespace cuvee::sim {
namespace {

constexpr std::size_t shown_rows_max = 50;

/// `differing` holds the indexes of the rows that differ, in order.
Json page_data_of_rows(const Json& rows, const std::vector<std::string>& columns,
                       const std::vector<std::size_t>& differing) {
  Json shown = Json::array();
  std::size_t room_for_others = shown_rows_max - std::min(shown_rows_max, differing.size());
  for (std::size_t row = 0; row < rows.size() && shown.size() < shown_rows_max; ++row) {
    const bool differs = std::ranges::binary_search(differing, row);
    if (!differs && room_for_others == 0) {
      continue;
    }
    room_for_others -= differs ? 0 : 1;
    shown.push_back({{"cells", transformed(rows[row], text_of_cell)}, {"differs", differs}});
  }
  return {{"columns", columns}, {"row_count", rows.size()}, {"rows", std::move(shown)}};
}

}  // namespace

std::set<int> ClientAnswer::error_codes() const {
  std::set<int> codes;
  for (const QueryError& error : errors) {
    codes.insert(to_number(error.code));
  }
  return codes;
}

Result<ClientAnswer> read_client_answer(std::string_view body) {
  ClientAnswer answer;
  CUVEE_ASSIGN(answer.json, parse_json(body));
  try {
    for (const Json& error : answer.json.at("exceptions")) {
      answer.errors.push_back({error.at("errorCode"), error.at("message")});
    }
    if (const auto table = answer.json.find("resultTable"); table != answer.json.end()) {
      const Json& schema = table->at("dataSchema");
      answer.table = {schema.at("columnNames"), schema.at("columnDataTypes"), table->at("rows")};
    }
  } catch (const Json::exception& error) {
    return invalid(error.what());
  }
  if (answer.table && !std::ranges::all_of(answer.table->rows, [&](const Json& row) {
        return row.is_array() && row.size() == answer.table->types.size();
      })) {
    return invalid("a row is not as long as the list of types");
  }
  return answer;
}

Result<ClientAnswer> answer_in(const HttpResult& reply) {
  if (!reply) {
    return reply.error();
  }
  Result<ClientAnswer> answer = read_client_answer(reply->body);
  if (!answer) {
    return invalid(reply->status == 200 ? "the reply is not a broker's response"
                                        : fmt::format("HTTP {}", reply->status));
  }
  return answer;
}

AnswerKind kind_of(const Result<ClientAnswer>& answer) {
  if (!answer) {
    return AnswerKind::failed;
  }
  if (!answer->json.value("partialResult", false)) {
    return AnswerKind::complete;
  }
  if (answer->table) {
    return AnswerKind::flagged;
  }
  return std::ranges::count(answer->errors, ErrorCode::query_cancellation, &QueryError::code) > 0
             ? AnswerKind::cancelled
             : AnswerKind::failed;
}

std::string_view name_of(AnswerKind kind) {
  constexpr std::string_view names[] = {"complete", "flagged", "cancelled", "failed", "silent"};
  return names[static_cast<int>(kind)];
}

Json page_data_of(const Result<ClientAnswer>& answer, const Json* expected) {
  Json data = {{"errors", Json::array()}};
  if (answer) {
    for (const QueryError& error : answer->errors) {
      data["errors"].push_back({{"code", to_number(error.code)}, {"message", error.message}});
    }
  } else {
    data["failure"] = answer.error().message;
  }
  static const AnswerTable no_table;
  const AnswerTable& table = answer && answer->table ? *answer->table : no_table;
  UnpairedRows unpaired;
  if (expected != nullptr) {
    unpaired = find_unpaired_rows(*expected, table);
    data["expected"] = page_data_of_rows(*expected, table.columns, unpaired.expected);
  }
  if (&table != &no_table) {
    data["table"] = page_data_of_rows(table.rows, table.columns, unpaired.actual);
  }
  return data;
}

}  // namespace cuvee::sim
