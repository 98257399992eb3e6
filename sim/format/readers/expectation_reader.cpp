#include "sim/format/readers/action_reader.h"

#include "broker/base/containers.h"
#include "sim/format/readers/fields.h"

namespace cuvee::sim {
namespace {

/// Scalars keep their spelling, since only the answer's types say what they mean.
Json expected_cell(const Yaml& cell) {
  if (cell.kind != Yaml::Kind::list) {
    return cell.kind == Yaml::Kind::scalar ? Json(cell.text) : to_json(cell);
  }
  return transformed(cell.items, expected_cell);
}

Read<Json> as_expected_rows(const Yaml& rows) {
  if (rows.text == "none") {
    return Json();
  }
  if (rows.kind != Yaml::Kind::list) {
    return rows.mistake(
        "'rows' is a list of rows such as [[NY, 10]], or [] or none; leave the key out for "
        "--update to fill it in");
  }
  for (const Yaml& row : rows.items) {
    if (row.kind != Yaml::Kind::list) {
      return row.mistake("each row is a list, even of one value: [[30]]");
    }
  }
  return expected_cell(rows);
}

Read<std::vector<std::string>> as_type_names(const Yaml& types) {
  CUVEE_ASSIGN(const auto items, as_items(types));
  std::vector<std::string> names;
  for (const Yaml& item : items) {
    const std::optional<Type> type = parse_type(item.text);
    if (!type) {
      return unknown_type(item);
    }
    names.emplace_back(to_string(*type));
  }
  return names;
}

Read<> read_error_codes(const Yaml& errors, Expectation& expected) {
  expected.errors.clear();
  expected.any_errors = errors.text == "any";
  if (expected.any_errors || errors.text == "none") {
    return {};
  }
  CUVEE_ASSIGN(const auto items, as_items(errors));
  for (const Yaml& item : items) {
    CUVEE_ASSIGN(const int code, as_int(1, 9999)(item));
    expected.errors.insert(code);
  }
  return {};
}

Read<Json> as_json(const Yaml& value) { return to_json(value); }

}  // namespace

std::vector<std::string> expectation_keys(const Step::Action& action) {
  if (std::holds_alternative<QueryStep>(action)) {
    return {"rows",     "columns", "types",       "errors",     "message",
            "response", "status",  "faster_than", "slower_than"};
  }
  if (std::holds_alternative<HttpStep>(action)) {
    return {"status", "json", "text", "faster_than", "slower_than"};
  }
  if (std::holds_alternative<LoadStep>(action) || std::holds_alternative<RebalanceStep>(action)) {
    return {"status", "faster_than", "slower_than"};
  }
  return {};
}

Read<> read_expectation(const Yaml& step, const Step::Action& action, Expectation& expected) {
  if (std::holds_alternative<QueryStep>(action)) {
    CUVEE_TRY(read_key(step, "rows", expected.rows, as_expected_rows));
    CUVEE_TRY(read_key(step, "columns", expected.columns, as_texts));
    CUVEE_TRY(read_key(step, "types", expected.types, as_type_names));
    CUVEE_TRY(read_key(step, "message", expected.texts, as_texts));
    CUVEE_TRY(read_key(step, "response", expected.json, as_json));
  }
  if (const Yaml* errors = step.find("errors")) {
    CUVEE_TRY(read_error_codes(*errors, expected));
  }
  if (const Yaml* status = step.find("status")) {
    expected.any_status = status->text == "any";
    if (!expected.any_status) {
      CUVEE_ASSIGN(expected.status,
                   status->text == "none" ? Read<int>(no_reply_status) : as_int(100, 599)(*status));
    }
  }
  CUVEE_TRY(read_key(step, "text", expected.texts, as_texts));
  CUVEE_TRY(read_key(step, "json", expected.json, as_json));
  CUVEE_TRY(read_key(step, "faster_than", expected.faster_than, as_duration));
  CUVEE_TRY(read_key(step, "slower_than", expected.slower_than, as_duration));
  return read_key(step, "within", expected.within, as_duration);
}

}  // namespace cuvee::sim
