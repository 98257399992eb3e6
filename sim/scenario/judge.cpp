#include "sim/scenario/judge.h"

#include <fmt/format.h>

#include <algorithm>

#include "broker/base/containers.h"
#include "broker/data/query_error.h"
#include "sim/faults/words.h"
#include "sim/federation/sql_words.h"
#include "sim/scenario/client_answer.h"

namespace cuvee::sim {
namespace {

constexpr std::size_t quoted_size_max = 600;
constexpr std::size_t listed_lines_max = 20;

std::string abridged(std::string_view text) {
  if (text.size() <= quoted_size_max) {
    return std::string(text.empty() ? "(empty)" : text);
  }
  return fmt::format("{}... ({} bytes)", text.substr(0, quoted_size_max), text.size());
}

/// Every key given must match, and lists must match whole.
void diff_json(const Json& expected, const Json& actual, const std::string& path,
               std::vector<std::string>& lines) {
  if (lines.size() >= listed_lines_max) {
    return;
  }
  if (expected.is_object() && actual.is_object()) {
    for (const auto& [key, value] : expected.items()) {
      const std::string inner = path.empty() ? key : path + "." + key;
      if (actual.contains(key)) {
        diff_json(value, actual[key], inner, lines);
      } else {
        lines.push_back(fmt::format("- {}: {}", inner, abridged(dump_json(value))));
        lines.push_back(fmt::format(
            "+ {}", unknown("key", key, keys_of(actual.get_ref<const Json::object_t&>()))));
      }
    }
  } else if (expected.is_array() && actual.is_array() && expected.size() == actual.size()) {
    for (std::size_t index = 0; index < expected.size(); ++index) {
      diff_json(expected[index], actual[index], fmt::format("{}[{}]", path, index), lines);
    }
  } else if (expected.is_number() && actual.is_number()
                 ? !is_same_number(dump_json(expected), actual)
                 : expected != actual) {
    const std::string label = path.empty() ? "" : path + ": ";
    lines.push_back("- " + label + abridged(dump_json(expected)));
    lines.push_back("+ " + label + abridged(dump_json(actual)));
  }
}

void judge_json(const Json& actual, const Expectation& expected, Problems& problems) {
  std::vector<std::string> lines;
  if (expected.json) {
    diff_json(*expected.json, actual, "", lines);
  }
  if (!lines.empty()) {
    problems.push_back({"the response differs (- expected, + actual)", std::move(lines)});
  }
}

std::optional<Problem> judge_status(const HttpResult& reply, const Expectation& expected) {
  if (expected.any_status || (reply ? reply->status : no_reply_status) == expected.status) {
    return std::nullopt;
  }
  if (!reply) {
    return Problem{reply.error().message};
  }
  return Problem{
      fmt::format(
          "expected {}, but got HTTP {}",
          expected.status == no_reply_status ? "no reply" : fmt::format("HTTP {}", expected.status),
          reply->status),
      {abridged(reply->body)}};
}

std::vector<std::string> list_errors(const ClientAnswer& answer) {
  std::vector<std::string> lines;
  for (const QueryError& error : answer.errors) {
    if (lines.size() < listed_lines_max) {
      lines.push_back(fmt::format("{}: {}", to_number(error.code), abridged(error.message)));
    }
  }
  return lines;
}

bool is_true_at(const Json& object, const char* key) {
  return object.is_object() && object.contains(key) && object[key] == true;
}

void judge_errors(const ClientAnswer& answer, const Expectation& expected, Problems& problems) {
  std::set<int> codes = answer.error_codes();
  // A step whose `response` expects the flag for numGroupsLimit need not list its code too.
  if (const int code = to_number(ErrorCode::resource_limit_exceeded);
      expected.json && !expected.errors.contains(code) &&
      is_true_at(answer.json, "numGroupsLimitReached") &&
      (is_true_at(*expected.json, "numGroupsLimitReached") ||
       is_true_at(*expected.json, "partialResult"))) {
    codes.erase(code);
  }
  if (!expected.any_errors && codes != expected.errors) {
    const auto show = [](const std::set<int>& set) {
      return set.empty() ? "no errors" : fmt::format("errors [{}]", fmt::join(set, ", "));
    };
    problems.push_back({fmt::format("expected {}, but got {}", show(expected.errors), show(codes)),
                        list_errors(answer)});
    return;
  }
  for (const std::string& text : expected.texts) {
    if (std::ranges::none_of(answer.errors, [&text](const QueryError& error) {
          return error.message.find(text) != std::string::npos;
        })) {
      problems.push_back({fmt::format("no error says \"{}\"", text), list_errors(answer)});
    }
  }
}

void judge_table(const AnswerTable& table, const Expectation& expected, std::string_view sql,
                 Problems& problems) {
  const auto judge_names = [&problems](std::string_view what, const auto& wanted, const auto& got) {
    if (wanted && *wanted != got) {
      problems.push_back({fmt::format("the {} differ (- expected, + actual)", what),
                          {"- " + dump_json(*wanted), "+ " + dump_json(got)}});
    }
  };
  judge_names("columns", expected.columns, table.columns);
  judge_names("types", expected.types, table.types);
  if (!expected.rows) {
    return;
  }
  if (expected.rows->is_null()) {
    problems.push_back({"expected no result table, but got one", show_rows(table)});
  } else if (auto diff = diff_rows(*expected.rows, table, has_outer_order_by(sql))) {
    problems.push_back(std::move(*diff));
  }
}

}  // namespace

Problems judge_answer(std::string_view sql, const HttpResult& reply, const Expectation& expected) {
  const bool wants_table =
      (expected.rows && !expected.rows->is_null()) || expected.columns || expected.types;
  const bool wants_answer =
      wants_table || !expected.errors.empty() || expected.json || !expected.texts.empty();
  const bool accepts_anything = expected.any_errors && !wants_answer && expected.status == 200;
  if (accepts_anything && !expected.rows) {
    return {};
  }
  if (auto problem = judge_status(reply, expected); problem && !accepts_anything) {
    return {std::move(*problem)};
  }
  const Result<ClientAnswer> answer = reply ? read_client_answer(reply->body) : reply.error();
  if (!answer) {
    if (accepts_anything || (!reply && !wants_answer)) {
      return {};
    }
    if (reply && reply->status != 200 && !wants_table && expected.errors.empty()) {
      return judge_reply(reply, expected);
    }
    return {reply ? Problem{"the reply is not a broker's response: " + answer.error().message,
                            {abridged(reply->body)}}
                  : Problem{reply.error().message}};
  }
  Problems problems;
  if (answer->table) {
    judge_table(*answer->table, expected, sql, problems);
  } else if (wants_table) {
    problems.push_back({"expected rows, but got no result table"});
  }
  const std::size_t before_errors = problems.size();
  judge_errors(*answer, expected, problems);
  const bool errors_are_shown = problems.size() > before_errors;
  judge_json(answer->json, expected, problems);
  if (!problems.empty() && !errors_are_shown && !answer->errors.empty()) {
    problems.push_back({"its errors are as expected", list_errors(*answer)});
  }
  return problems;
}

Problems judge_reply(const HttpResult& reply, const Expectation& expected) {
  if (auto problem = judge_status(reply, expected)) {
    return {std::move(*problem)};
  }
  const std::string_view body = reply ? std::string_view(reply->body) : "";
  Problems problems;
  for (const std::string& text : expected.texts) {
    if (body.find(text) == std::string_view::npos) {
      problems.push_back({fmt::format("the reply does not say \"{}\"", text), {abridged(body)}});
    }
  }
  if (expected.json) {
    if (const Result<Json> json = parse_json(body)) {
      judge_json(*json, expected, problems);
    } else {
      problems.push_back({"the reply is not JSON", {abridged(body)}});
    }
  }
  return problems;
}

Problems judge_time(Duration took, const Expectation& expected) {
  Problems problems;
  if (expected.faster_than && took >= *expected.faster_than) {
    problems.push_back({fmt::format("it took {}, and should be faster than {}", to_string(took),
                                    to_string(*expected.faster_than))});
  }
  if (expected.slower_than && took <= *expected.slower_than) {
    problems.push_back({fmt::format("it took {}, and should be slower than {}", to_string(took),
                                    to_string(*expected.slower_than))});
  }
  return problems;
}

}  // namespace cuvee::sim
