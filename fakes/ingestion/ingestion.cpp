#include "fakes/ingestion/ingestion.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "broker/base/error_prefix.h"
#include "broker/base/json_fields.h"
#include "broker/base/text.h"
#include "broker/bind/resolver.h"
#include "broker/compute/cast.h"
#include "broker/compute/functions/row_function.h"
#include "broker/data/json_rewriting.h"
#include "broker/sql/productions.h"

namespace cuvee::fakes {
namespace {

constexpr Semantics ingestion_semantics{.null_handling = true, .integer_arithmetic = true};

struct WrittenStep {
  std::string setting;
  std::string column;  ///< Empty for the filter.
  ast::Node tree = {};
  std::vector<std::string> reads = {};
};

Error bad_setting(std::string_view setting, std::string_view cause) {
  return invalid(fmt::format("'ingestionConfig.{}': {}", setting, cause));
}

void collect_fields(const ast::Node& node, std::vector<std::string>& names) {
  if (node.kind == ast::Node::Kind::column) {
    names.push_back(node.qualifier.empty() ? node.name : node.qualifier + "." + node.name);
  }
  for (const ast::Node& operand : node.operands) {
    collect_fields(operand, names);
  }
}

QueryStatus parse_step(WrittenStep& step, const std::string& text, TimeOfDay now) {
  if (to_lower(trim(text)).starts_with("groovy")) {
    return QueryError{ErrorCode::query_validation, "Groovy is not supported"};
  }
  CUVEE_ASSIGN(step.tree, parse_plain_expression(text, now));
  collect_fields(step.tree, step.reads);
  return {};
}

/// Text that is not JSON becomes a JSON string.
Evaluator as_document(const Evaluator& value) {
  return map_rows({"transform", {cast_to(value, Type::string)}, ingestion_semantics}, Type::json,
                  [](const Row& in) -> Cell {
                    const std::string_view text = in.text(0);
                    return Value::text(Type::json, rewrite_json(check_json(text) ? std::string(text)
                                                                                 : dump_json(text),
                                                                JsonFractions::decimals));
                  });
}

}  // namespace

class IngestionCompiler {
 public:
  IngestionCompiler(const Schema& schema, TimeOfDay now) : now_(now) {
    ingestion_.input_ = schema;
    ingestion_.own_field_count_ = schema.fields.size();
  }

  Result<Ingestion> compile(const Json& config) && {
    JsonFields fields(config);
    ingestion_.continues_on_error_ = fields.flag("ingestionConfig.continueOnError");
    for (const Json& entry : fields.at("ingestionConfig.transformConfigs")) {
      JsonFields transform(entry);
      const std::string column = transform.text("columnName");
      if (column.empty() || fills(column)) {
        return bad_setting("transformConfigs", "each needs a 'columnName' of its own");
      }
      CUVEE_TRY(add({fmt::format("transformConfigs[{}]", column), column},
                    transform.text("transformFunction")));
    }
    if (const std::string filter = fields.text("ingestionConfig.filterConfig.filterFunction");
        !filter.empty()) {
      CUVEE_TRY(add({"filterConfig", ""}, filter));
    }
    CUVEE_TRY(fields.status());
    while (!waiting_.empty()) {
      const auto ready = std::ranges::find_if(waiting_, [this](const WrittenStep& step) {
        return std::ranges::none_of(step.reads, [this](const auto& name) { return fills(name); });
      });
      if (ready == waiting_.end()) {
        return bad_setting(waiting_[0].setting, "it reads a column that is computed from itself");
      }
      if (const QueryStatus bound = bind(*ready); !bound) {
        return bad_setting(ready->setting, bound.error().message);
      }
      waiting_.erase(ready);
    }
    return std::move(ingestion_);
  }

 private:
  [[nodiscard]] bool fills(std::string_view column) const {
    return std::ranges::find(waiting_, column, &WrittenStep::column) != waiting_.end();
  }

  /// The field's position in the input. A field that is not there yet is added.
  std::size_t input_field(const std::string& name) {
    std::vector<Field>& fields = ingestion_.input_.fields;
    if (const Field* field = ingestion_.input_.find(name)) {
      return static_cast<std::size_t>(field - fields.data());
    }
    fields.push_back({.name = name, .max_length = std::numeric_limits<int>::max()});
    ingestion_.optional_fields_.push_back(name);
    return fields.size() - 1;
  }

  Status add(WrittenStep step, const std::string& text) {
    if (const QueryStatus parsed = parse_step(step, text, now_); !parsed) {
      return bad_setting(step.setting, parsed.error().message);
    }
    for (const std::string& name : step.reads) {
      input_field(name);
    }
    if (!step.column.empty()) {
      const std::size_t target = input_field(step.column);
      ingestion_.optional_fields_.push_back(ingestion_.input_.fields[target].name);
    }
    waiting_.push_back(std::move(step));
    return {};
  }

  QueryStatus bind(const WrittenStep& step) {
    Resolver resolver("", ingestion_.input_, ingestion_semantics);
    CUVEE_ASSIGN(const Expression expression, resolver.resolve(step.tree));
    const Layout layout = Layout::of(empty_batch(ingestion_.input_));
    CUVEE_ASSIGN(const Evaluator value,
                 Evaluator::compile(expression, layout, ingestion_semantics));
    const std::size_t target = step.column.empty() ? 0 : input_field(step.column);
    const Type type = step.column.empty() ? Type::boolean : layout.types[target];
    if (step.column.empty() ? value.type() != type : is_array(value.type()) != is_array(type)) {
      return QueryError{
          ErrorCode::query_validation,
          fmt::format("it gives {}, not {}", to_string(value.type()), to_string(type))};
    }
    Ingestion::Step bound{step.setting,
                          type == Type::json ? as_document(value) : cast_to(value, type), target};
    if (step.column.empty()) {
      ingestion_.filter_ = std::move(bound);
    } else {
      ingestion_.transforms_.push_back(std::move(bound));
    }
    return {};
  }

  TimeOfDay now_;
  Ingestion ingestion_;
  std::vector<WrittenStep> waiting_;
};

Result<Ingestion> Ingestion::compile(const TableConfig& config, const Schema& schema,
                                     TimeOfDay now) {
  static const Json nothing = Json::object();
  const bool is_ingested = config.has_custom(TableConfig::ingested_key);
  CUVEE_ASSIGN(Ingestion ingestion,
               prefixed(IngestionCompiler(schema, now).compile(is_ingested ? nothing : config.json),
                        "Table {}: ", config.name));
  ingestion.is_ingested_ = is_ingested;
  // A filter may be there to drop the rows whose time is bad.
  ingestion.time_column_ = ingestion.filter_ ? "" : config.time_column;
  return ingestion;
}

RowOptions Ingestion::row_options(RowOptions options) const {
  options.optional_columns = options.exact_columns = optional_fields_;
  options.keeps_json_text = is_ingested_;
  options.time_column = time_column_;
  return options;
}

Result<Column> Ingestion::evaluate(const Step& step, const Batch& rows) const {
  QueryResult<Column> all = step.evaluator.evaluate(rows);
  if (all || !continues_on_error_) {
    return all ? Result<Column>(*std::move(all)) : bad_setting(step.setting, all.error().message);
  }
  Column some(step.evaluator.type());
  for (std::size_t row = 0; row < rows.row_count(); ++row) {
    const QueryResult<Column> one = step.evaluator.evaluate(rows.slice(row, row + 1));
    some.append(one ? one->value(0) : Value());
  }
  return some;
}

Result<Batch> Ingestion::apply(Batch rows) const {
  for (const Step& transform : transforms_) {
    Column& target = rows.columns[transform.target];
    std::vector<RowIndex> empty_rows;
    for (RowIndex row = 0; row < target.size(); ++row) {
      if (target.is_null(row)) {
        empty_rows.push_back(row);
      }
    }
    CUVEE_ASSIGN(const Column computed, evaluate(transform, rows.take(empty_rows)));
    Column filled(target.type());
    for (std::size_t row = 0, next = 0; row < target.size(); ++row) {
      filled.append(target.is_null(row) ? computed.value(next++) : target.value(row));
    }
    target = std::move(filled);
  }
  if (filter_) {
    CUVEE_ASSIGN(const Column drops, evaluate(*filter_, rows));
    std::vector<RowIndex> kept;
    for (RowIndex row = 0; row < drops.size(); ++row) {
      if (drops.is_null(row) || drops.integer(row) == 0) {
        kept.push_back(row);
      }
    }
    rows = rows.take(kept);
  }
  rows.names.resize(own_field_count_);
  rows.columns.resize(own_field_count_);
  return rows;
}

}  // namespace cuvee::fakes
