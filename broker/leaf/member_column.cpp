#include "broker/leaf/member_column.h"

#include <algorithm>

#include <fmt/format.h>

#include "broker/base/probe.h"
#include "broker/bind/predicates.h"
#include "broker/compute/cast.h"
#include "broker/compute/filter.h"
#include "broker/data/date_time_format.h"

namespace cuvee {
namespace {

QueryError unlike_column(const Member& member, const Field& field, std::string_view how) {
  return named_error(ErrorCode::query_validation,
                     fmt::format("Table '{}' in cluster '{}' holds column '{}' {}", member.table,
                                 member.cluster, field.name, how));
}

/// A column that is no date-time has no format to differ in.
bool differ_in_time_format(const Field& own, const Field& planned) {
  if (own.format.empty() || planned.format.empty() || own.format == planned.format) {
    return false;
  }
  const Result<DateTimeFormat> first = DateTimeFormat::of_cells(own);
  const Result<DateTimeFormat> second = DateTimeFormat::of_cells(planned);
  return !first || !second || !first->means_the_same_as(*second);
}

/// Whether the column's default is a value that real data does not hold, unlike 0 or false.
bool has_reserved_default(const Field& field) {
  Field usual = field;
  usual.declared_default.reset();
  usual.kind = FieldKind::dimension;
  return ((is_numeric(field.type) && field.type != Type::decimal) ||
          is_character_type(field.type)) &&
         field.default_null_value() == usual.default_null_value();
}

/// Gives nothing if the comparison cannot be made.
std::optional<Value> compare_in_place_of(Expression comparison, const Value& subject) {
  comparison.operands[0] = Expression::literal(subject);
  const QueryResult<Expression> filter = to_filter(comparison, {}, {});
  const QueryResult<Evaluator> test = filter ? compile_filter(*filter, {}, {}) : filter.error();
  const QueryResult<Column> truth = test ? test->evaluate(one_row_batch()) : test.error();
  return truth ? std::optional(truth->value(0)) : std::nullopt;
}

}  // namespace

QueryResult<MemberColumn> MemberColumn::find(const Member& member, const std::string& name,
                                             Type type, bool null_handling) {
  MemberColumn column;
  const Field* field = column.field_ = member.schema->find_ignoring_case(name);
  if (field == nullptr) {
    return named_error(ErrorCode::unknown_column,
                       fmt::format("Table '{}' in cluster '{}' has no column '{}'", member.table,
                                   member.cluster, name));
  }
  if (!widens_to(field->type, type)) {
    return unlike_column(
        member, *field,
        fmt::format("as {}, which does not widen to {}", to_string(field->type), to_string(type)));
  }
  column.widened_ = Expression::identifier(field->name);
  if (field->type != type) {
    column.widened_ = Expression::cast(std::move(column.widened_), type);
  }
  const bool is_other = member.planned != nullptr && member.planned != member.schema;
  const Field* planned = is_other ? member.planned->find(name) : nullptr;
  if (planned == nullptr || *planned == *field) {
    return column;
  }
  if (differ_in_time_format(*field, *planned)) {
    return unlike_column(member, *field,
                         fmt::format("in the time format {}, but the query's table has it in {}",
                                     field->format, planned->format));
  }
  CUVEE_TRY(column.replace_default(member, *planned, null_handling));
  return column;
}

QueryStatus MemberColumn::replace_default(const Member& member, const Field& planned,
                                          bool null_handling) {
  const bool has_flags = member.schema->keeps_nulls(*field_, member.null_handling);
  const bool is_never_null = member.schema->column_based_null_handling && field_->not_null;
  const Value stored = field_->default_null_value();
  CUVEE_ASSIGN(const Column own, cast_column(Column::repeat(stored, 1), planned.type));
  const Value wanted = planned.default_null_value();
  if (own.value(0) == wanted || is_never_null || (has_flags && null_handling)) {
    return {};
  }
  if (is_array(planned.type) || (!has_flags && !has_reserved_default(*field_))) {
    return unlike_column(
        member, *field_,
        fmt::format("with {} for a null, but the query's table has {}. Give both the same "
                    "defaultNullValue{}",
                    to_string(stored), to_string(wanted),
                    is_array(planned.type) ? "" : ", or have that member store its nulls"));
  }
  CUVEE_PROBE("leaf.null_default_replaced");
  const Expression plain = Expression::identifier(field_->name);
  Expression is_null = has_flags
                           ? Expression::call(Op::is_null, {plain})
                           : Expression::call(Op::equals, {plain, Expression::literal(stored)});
  // Beside a TIMESTAMP a server takes no LONG, but it does take digits as text.
  const Value literal =
      planned.type == Type::timestamp ? Value::string(std::to_string(wanted.as_integer())) : wanted;
  Expression value =
      Expression::call(Op::case_when, {std::move(is_null), Expression::literal(literal), widened_});
  replaced_ = {Expression::cast(std::move(value), planned.type), own.value(0), wanted, has_flags};
  return {};
}

Expression MemberColumn::operand_of(const Expression& call, std::size_t position) const {
  if (call.is_call(OpFamily::null_test)) {
    return Expression::identifier(field_->name);
  }
  if (!replaced_) {
    return widened_;
  }
  if (replaced_->has_null_flags && call.is_call(Op::coalesce, OpFamily::distinctness)) {
    return widened_;
  }
  if (position == 0 && is_comparison(call.op) &&
      std::all_of(call.operands.begin() + 1, call.operands.end(),
                  std::mem_fn(&Expression::is_literal))) {
    const std::optional<Value> outcome = compare_in_place_of(call, replaced_->own);
    if (outcome && outcome == compare_in_place_of(call, replaced_->planned)) {
      return widened_;
    }
  }
  return replaced_->value;
}

}  // namespace cuvee
