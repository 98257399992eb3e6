#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "broker/base/json_fields.h"
#include "broker/base/text.h"
#include "broker/wire/request.h"
#include "sim/check/invariants/settings.h"
#include "sim/check/record/tokens.h"

namespace cuvee::sim::check {
namespace {

/// The letters of a text, in lower case and without spaces or underscores, as function names match.
std::string squeezed(std::string_view text) {
  std::string letters = to_lower(text);
  std::erase_if(letters, [](char letter) { return letter == '_' || letter == ' '; });
  return letters;
}

/// A call whose first operand is a bare column, as the name of a result column or a key of an
/// expressionOverrideMap writes it.
struct PlainCall {
  std::string function;
  std::string column;

  static std::optional<PlainCall> read(const std::string& text) {
    const std::vector<SqlToken> tokens = split_sql(text);
    const bool is_plain = tokens.size() >= 4 && tokens[0].is_name() && tokens[1].is("(") &&
                          tokens[2].is_name() && (tokens[3].is(")") || tokens[3].is(",")) &&
                          past_brackets(tokens, 1) == tokens.size();
    return is_plain ? std::optional(PlainCall{tokens[0].text, tokens[2].text}) : std::nullopt;
  }
};

bool has_call(const Expression& expression, const auto& is_wanted) {
  return (expression.is_function() && is_wanted(expression)) ||
         std::ranges::any_of(expression.operands, [&](const Expression& operand) {
           return has_call(operand, is_wanted);
         });
}

bool asks_for(const PinotQuery& query, const auto& is_wanted) {
  const auto has_it = [&](const Expression& expression) { return has_call(expression, is_wanted); };
  return (query.filter && has_it(*query.filter)) || std::ranges::any_of(query.select, has_it);
}

class RewriteJudge {
 public:
  explicit RewriteJudge(const SettingsCase& run) : run_(run), table_(*run.table) {}

  /// A column without an alias has the name of the aggregate that was computed.
  [[nodiscard]] std::optional<std::string> check_aggregates() const {
    for (const std::string& name : run_.answer.response.rows->names) {
      const std::optional<PlainCall> call = PlainCall::read(name);
      const std::optional<std::string> due = call ? due_aggregate(*call) : std::nullopt;
      if (due && *due != call->function) {
        return fmt::format("it computes {}, where the settings give {}", name, *due);
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> check_sketch_size(const Exchange& exchange) const {
    constexpr std::int64_t usual = 8;
    const std::int64_t set = run_.keys.number("default.hyperloglog.log2m").value_or(usual);
    const std::string due = std::to_string(set > 0 ? set : usual);
    const auto has_other_size = [&](const Expression& call) {
      return call.is_call("distinctcounthll") && call.operands[0].is_identifier() &&
             sql_.find("hll(" + squeezed(call.operands[0].name) + ",") == std::string::npos &&
             says("distinctcounthll(" + call.operands[0].name + ")") &&
             due != (call.operands.size() > 1 ? to_string(call.operands[1].value) : "8");
    };
    if (asks_for(exchange.request->query, has_other_size)) {
      return fmt::format("its sketch does not have the size {} of default.hyperloglog.log2m", due);
    }
    return std::nullopt;
  }

  /// Judges the entries that replace one function of a column by another.
  [[nodiscard]] std::optional<std::string> check_overrides(const Exchange& exchange) const {
    const auto member = std::ranges::find(table_.members, exchange.table, &TableConfig::name);
    if (member == table_.members.end()) {
      return std::nullopt;
    }
    const auto& entries = (*member)->query.expression_overrides;
    for (const auto& [key, replacement] : entries) {
      const auto is_asked = [&](const std::string& text) {
        return asks_for(exchange.request->query,
                        [&](const Expression& call) { return to_string(call) == text; });
      };
      if (entries.size() > 1 || !PlainCall::read(key) || !PlainCall::read(replacement) ||
          says(PlainCall::read(replacement)->function) || !says(key)) {
        continue;
      }
      if (table_.logical == nullptr && is_asked(key)) {
        return fmt::format("it asks for {}, which the table's config replaces", key);
      }
      if (table_.logical != nullptr && is_asked(replacement)) {
        return fmt::format("it replaces {}, although a logical table has no overrides", key);
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> check_timestamp_index() const {
    const Batch& rows = *run_.answer.response.rows;
    if (table_.logical != nullptr) {
      return std::nullopt;
    }
    for (std::size_t index = 0; index < rows.names.size(); ++index) {
      const std::vector<SqlToken> call = split_sql(rows.names[index]);
      if (call.size() != 6 || !call[0].is("datetrunc") || !call[4].is_name()) {
        continue;
      }
      const bool is_indexed = has_index(call[4].text, call[2].text);
      if (is_indexed != (rows.columns[index].type() == Type::timestamp)) {
        return fmt::format("{} is a {}, and the table has {} timestamp index for it",
                           rows.names[index], to_string(rows.columns[index].type()),
                           is_indexed ? "a" : "no");
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool says(std::string_view text) const {
    return sql_.find(squeezed(text)) != std::string::npos;
  }

  [[nodiscard]] bool has_index(const std::string& column, const std::string& unit) const {
    return std::ranges::any_of(table_.members, [&](const TableConfig* member) {
      const Json fields = member->json.value("fieldConfigList", Json::array());
      return std::ranges::any_of(fields, [&](const Json& entry) {
        JsonFields field(entry);
        return equals_ignoring_case(field.text("name"), column) &&
               std::ranges::count(field.texts("timestampConfig.granularities"), to_upper(unit)) > 0;
      });
    });
  }

  /// In a hybrid table, `false` wins.
  [[nodiscard]] bool approximates() const {
    std::set<bool> wishes;
    for (const QueryConfig* config : table_.query_configs()) {
      if (config->uses_approximate_functions) {
        wishes.insert(*config->uses_approximate_functions);
      }
    }
    return wishes.empty() ? run_.keys.flag("pinot.broker.use.approximate.function")
                          : *wishes.begin();
  }

  [[nodiscard]] std::string due_distinct_count(const std::string& column) const {
    if (table_.logical == nullptr &&
        std::ranges::all_of(table_.members, [&](const TableConfig* member) {
          return std::ranges::count(member->segment_partitioned_columns, column) > 0;
        })) {
      return "segmentpartitioneddistinctcount";
    }
    if (run_.keys.flag("enable.distinct.count.bitmap.override")) {
      return "distinctcountbitmap";
    }
    return approximates() ? "distinctcountsmarthll" : "distinctcount";
  }

  /// Gives nothing for a column that the table's members do not all have as an INT or all as a
  /// LONG.
  [[nodiscard]] std::optional<std::string> due_typed_aggregate(const std::string& plain,
                                                               const std::string& column) const {
    if (!run_.switch_option("autoRewriteAggregationType",
                            "pinot.broker.query.enable.auto.rewrite.aggregation.type")) {
      return plain;
    }
    const AnswerCase& answer = run_.answer;
    const auto& schemas = answer.history.at(answer.facts.cluster).schemas;
    const auto schema = schemas.find(raw_table_name(table_.members[0]->name));
    const Field* field =
        table_.logical == nullptr && schema != schemas.end() && schema->second.latest()
            ? schema->second.latest()->find(column)
            : nullptr;
    if (field == nullptr || (field->type != Type::int64 && field->type != Type::int32)) {
      return std::nullopt;
    }
    return field->type == Type::int64 ? plain + "long" : plain == "sum" ? "sumint" : plain;
  }

  /// The name that the column should have, if it is of an aggregate that some setting rewrites.
  /// Gives nothing if the query may have asked for the rewritten form itself.
  [[nodiscard]] std::optional<std::string> due_aggregate(const PlainCall& call) const {
    const auto is_rewrite_of = [&](std::string_view plain,
                                   std::initializer_list<const char*> forms) {
      return call.function == plain ||
             (std::ranges::count(forms, call.function) > 0 && !says(call.function));
    };
    if (is_rewrite_of("distinctcount", {"segmentpartitioneddistinctcount", "distinctcountbitmap",
                                        "distinctcountsmarthll"})) {
      return due_distinct_count(call.column);
    }
    if (is_rewrite_of("percentile", {"percentilesmarttdigest"})) {
      return approximates() ? "percentilesmarttdigest" : "percentile";
    }
    for (const std::string plain : {"sum", "min", "max"}) {
      if (is_rewrite_of(plain, {(plain + "long").c_str(), (plain + "int").c_str()}) &&
          says(plain + "(" + call.column + "),")) {
        return due_typed_aggregate(plain, call.column);
      }
    }
    return std::nullopt;
  }

  const SettingsCase& run_;
  const TableInForce& table_;
  std::string sql_ = squeezed(run_.query.question.sql);
};

}  // namespace

std::optional<std::string> check_rewrites(const SettingsCase& run) {
  if (!run.answer.response.rows || run.answer.is_flagged || run.is_multi_stage() || !run.table) {
    return std::nullopt;
  }
  const RewriteJudge judge(run);
  for (const Exchange& exchange : run.answer.exchanges) {
    for (const auto check : {&RewriteJudge::check_sketch_size, &RewriteJudge::check_overrides}) {
      if (std::optional<std::string> summary = (judge.*check)(exchange)) {
        return summary;
      }
    }
  }
  const std::optional<std::string> summary = judge.check_aggregates();
  return summary ? summary : judge.check_timestamp_index();
}

}  // namespace cuvee::sim::check
