#include "broker/leaf/leaf.h"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "broker/bind/predicates.h"
#include "broker/bind/relation.h"
#include "broker/bind/resolver.h"
#include "broker/bind/single_stage/columns.h"
#include "broker/bind/time_text.h"
#include "broker/compute/aggregates/aggregate.h"
#include "broker/compute/cast.h"
#include "broker/leaf/member_column.h"
#include "broker/leaf/rewrites.h"

namespace cuvee {

/// Translates a leaf into the columns of one member.
class LeafRequestBuilder {
 public:
  LeafRequestBuilder(const Leaf& leaf, const Member& member) : leaf_(leaf), member_(member) {}

  QueryResult<std::optional<LeafRequest>> build() && {
    for (std::size_t index = 0; index < leaf_.source.columns.size(); ++index) {
      if (!indexed_truncation(leaf_.source.columns[index], leaf_.source)) {
        CUVEE_TRY(map_column(leaf_.source.columns[index].name, leaf_.source.types[index]));
      }
    }
    CUVEE_ASSIGN(Expression filter, translate_filter());
    if (is_boolean_literal(filter, false)) {
      return std::nullopt;
    }
    PinotQuery& query = request_.query_;
    query = {.table = member_.table, .limit = leaf_.limit, .options = leaf_.options};
    if (!filter.is_literal()) {
      query.filter = std::move(filter);
    }
    CUVEE_TRY(translate_order());
    CUVEE_TRY(translate_output());
    const auto is_filtered = [](const Expression& item) { return item.is_call(Op::filter); };
    if (query.filter && std::ranges::any_of(query.select, is_filtered)) {
      query.filter = repeat_negations(*std::move(query.filter));
    }
    request_.cluster_ = member_.cluster;
    request_.empty_ = leaf_.output.empty_batch();
    request_.is_one_row_ = leaf_.kind == Leaf::Kind::aggregation && leaf_.key_count == 0;
    request_.needs_every_row_ = leaf_.needs_every_row;
    return std::move(request_);
  }

 private:
  QueryStatus map_column(const std::string& name, Type type) {
    if (name == cluster_name_column) {
      replacements_[name] = Expression::text(member_.cluster);
      return {};
    }
    if (member_.shard_number && name == shard_number_column.name) {
      replacements_[name] = Expression::literal(Value::int32(*member_.shard_number));
      return {};
    }
    if (member_.schema == nullptr || find_virtual_column(name) != nullptr) {
      columns_.add(Expression::identifier(name), type);
      return {};
    }
    if (const UnsupportedField* unsupported = member_.schema->find_unsupported(name)) {
      return unsupported->refusal(member_.table);
    }
    CUVEE_ASSIGN(MemberColumn column, MemberColumn::find(member_, name, type, leaf_.null_handling));
    columns_.add(Expression::identifier(column.field().name), column.field().type);
    replacements_[name] = column.value();
    stored_.emplace(name, std::move(column));
    return {};
  }

  [[nodiscard]] bool is_indexed(const Expression& expression) const {
    return (expression.name == "datetrunc" || expression.name.starts_with('$')) &&
           leaf_.source.find(expression) && indexed_truncation(expression, leaf_.source);
  }

  /// Translates a whole expression of the leaf, so that it means the same in any server's zone.
  [[nodiscard]] QueryResult<Expression> translate_value(const Expression& value) const {
    CUVEE_ASSIGN(Expression sent, translate(value));
    CUVEE_TRY(make_zone_independent(sent, columns_,
                                    {.null_handling = leaf_.null_handling, .zone = leaf_.zone}));
    return sent;
  }

  [[nodiscard]] QueryResult<Expression> translate(const Expression& expression) const {
    if (is_indexed(expression)) {
      Expression truncation = *indexed_truncation(expression, leaf_.source);
      CUVEE_ASSIGN(truncation.operands[1], translate(truncation.operands[1]));
      return Expression::call("totimestamp", {std::move(truncation)});
    }
    if (!expression.is_function()) {
      const auto replacement = replacements_.find(expression.name);
      return expression.is_literal() || replacement == replacements_.end() ? expression
                                                                           : replacement->second;
    }
    Expression call = Expression::call(expression.callee(), {});
    for (const Expression& operand : expression.operands) {
      if (const auto column = operand.is_identifier() ? stored_.find(operand.name) : stored_.end();
          column != stored_.end()) {
        call.operands.push_back(column->second.operand_of(expression, call.operands.size()));
        continue;
      }
      CUVEE_ASSIGN(call.operands.emplace_back(), translate(operand));
    }
    if (call.is_call(Op::filter) && leaf_.null_handling) {
      call.operands[1] = keep_nulls_from_negations(std::move(call.operands[1]));
    }
    if (is_aggregate(call)) {
      return call;
    }
    return std::ranges::all_of(expression.operands, &Expression::is_literal)
               ? fold_call(std::move(call), leaf_.zone)
               : fold_as_server(std::move(call));
  }

  /// Folds a call that is constant only for this member, as on `_shard_num`. The plan expects the
  /// type that a server would give it, which for arithmetic on integers is not a broker's.
  [[nodiscard]] QueryResult<Expression> fold_as_server(Expression call) const {
    if (!std::ranges::all_of(call.operands, &Expression::is_literal)) {
      return call;
    }
    CUVEE_ASSIGN(const Evaluator evaluator,
                 Evaluator::compile(call, {}, {.null_handling = true, .zone = leaf_.zone}));
    CUVEE_ASSIGN(const Column value, evaluator.evaluate(one_row_batch()));
    return Expression::literal(value.value(0));
  }

  [[nodiscard]] QueryResult<Expression> translate_filter() const {
    Expression filter = Expression::boolean(true);
    if (leaf_.filter) {
      CUVEE_ASSIGN(filter, translate_value(*leaf_.filter));
      CUVEE_ASSIGN(filter, to_filter(filter, columns_, {.null_handling = leaf_.null_handling}));
      filter =
          leaf_.null_handling ? keep_nulls_from_negations(std::move(filter)) : std::move(filter);
    }
    if (!member_.time_boundary || is_boolean_literal(filter, false)) {
      return filter;
    }
    if (filter.is_literal()) {
      return *member_.time_boundary;
    }
    return Expression::call(Op::logical_and, {std::move(filter), *member_.time_boundary});
  }

  QueryStatus translate_order() {
    std::vector<SortKey> keys = leaf_.order_by;
    for (SortKey& key : keys) {
      CUVEE_ASSIGN(key.expression, translate_value(key.expression));
    }
    const auto first =
        std::ranges::find_if_not(keys, &Expression::is_literal, &SortKey::expression);
    if (first != keys.end() && first->expression.is_identifier() && leaf_.null_handling &&
        leaf_.kind == Leaf::Kind::selection) {
      // A real server skips segments by the range of a first key that is a column, in which a null
      // counts as the column's default.
      keys.insert(first, {Expression::call(Op::is_null, {first->expression}), !first->nulls_last,
                          first->nulls_last});
    }
    for (const SortKey& key : without_redundant_keys(std::move(keys))) {
      request_.query_.order_by.push_back(to_expression(key));
      // A server puts the keys of an ordered selection first, whatever was asked.
      if (leaf_.kind == Leaf::Kind::selection) {
        selected_.add(key.expression);
      }
    }
    return {};
  }

  /// Servers drop repeated columns, so none is asked for twice. Literals are filled in here.
  QueryStatus translate_output() {
    PinotQuery& query = request_.query_;
    const bool aggregates = leaf_.kind == Leaf::Kind::aggregation;
    const std::size_t plain_count = aggregates ? leaf_.key_count : leaf_.output.columns.size();
    for (const Expression& column : leaf_.output.columns) {
      CUVEE_ASSIGN(const Expression sent, translate_value(column));
      if (sent.is_literal()) {
        request_.origins_.emplace_back(sent.value);
      } else {
        request_.origins_.emplace_back(selected_.add_once(sent));
      }
      if (request_.origins_.size() != plain_count) {
        continue;
      }
      // Even if every column is a literal, the server must say how many rows match.
      if (selected_.empty()) {
        selected_.add(Expression::text(member_.cluster));
      }
      if (aggregates) {
        query.group_by = selected_.items();
      }
    }
    query.select = selected_.items();
    request_.reply_width_ = query.select.size();
    if (leaf_.kind == Leaf::Kind::distinct) {
      query.select = {Expression::call(Op::distinct, std::move(query.select))};
    }
    return {};
  }

  const Leaf& leaf_;
  const Member& member_;
  /// The member's expression for each column of the leaf's source, by name.
  std::map<std::string, Expression> replacements_;
  std::map<std::string, MemberColumn> stored_;  ///< The source columns that the member stores.
  Layout columns_;                              ///< The member's own columns.
  ExpressionList selected_;
  LeafRequest request_;
};

QueryResult<std::optional<LeafRequest>> LeafRequest::make(const Leaf& leaf, const Member& member) {
  return LeafRequestBuilder(leaf, member).build();
}

Status LeafRequest::check(const DataTable& reply) const {
  if (!reply.rows) {
    return invalid("the reply has no result");
  }
  const Batch& rows = *reply.rows;
  if (is_one_row_ && rows.row_count() != 1) {
    return invalid(fmt::format("the reply has {} rows in place of one", rows.row_count()));
  }
  if (rows.row_count() == 0) {
    return {};
  }
  if (rows.columns.size() != reply_width_) {
    return invalid(
        fmt::format("the reply has {} columns in place of {}", rows.columns.size(), reply_width_));
  }
  for (std::size_t index = 0; index < origins_.size(); ++index) {
    const std::size_t* position = std::get_if<std::size_t>(&origins_[index]);
    const Type wanted = empty_.columns[index].type();
    // A segment keeps the type that a column had when the segment was built.
    if (position != nullptr && !widens_to(rows.columns[*position].type(), wanted)) {
      return invalid(fmt::format("the reply has {} as {} in place of {}", empty_.names[index],
                                 to_string(rows.columns[*position].type()), to_string(wanted)));
    }
  }
  return {};
}

Result<LeafRows> LeafRequest::read(DataTable reply) const {
  CUVEE_TRY(check(reply));
  const std::size_t row_count = reply.rows->row_count();
  const bool is_cut = std::cmp_greater_equal(row_count, query_.limit) ||
                      reply.metadata.flag(MetadataKey::groups_trimmed);
  LeafRows result{empty_, (needs_every_row_ && is_cut) ||
                              reply.metadata.flag(MetadataKey::groups_limit_reached)};
  std::vector<std::size_t> uses_left(reply_width_);
  for (const Origin& origin : origins_) {
    if (const std::size_t* position = std::get_if<std::size_t>(&origin)) {
      ++uses_left[*position];
    }
  }
  const auto take_column = [&](const Origin& origin) {
    if (const Value* value = std::get_if<Value>(&origin)) {
      return Column::repeat(*value, row_count);
    }
    const std::size_t position = std::get<std::size_t>(origin);
    Column& column = reply.rows->columns[position];
    return --uses_left[position] > 0 ? Column(column) : std::move(column);
  };
  for (std::size_t index = 0; row_count > 0 && index < origins_.size(); ++index) {
    Column column = take_column(origins_[index]);
    if (const Type wanted = empty_.columns[index].type(); column.type() != wanted) {
      QueryResult<Column> widened = cast_column(column, wanted);
      if (!widened) {
        return invalid(widened.error().message);
      }
      column = *std::move(widened);
    }
    result.rows.columns[index] = std::move(column);
  }
  return result;
}

}  // namespace cuvee
