#include "broker/compute/filter.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "broker/compute/functions/functions.h"

namespace cuvee {
namespace {

QueryResult<Value> read_literal_text(Type type, std::string_view text, DefaultZone zone) {
  Result<Value> value = zone.parse_value(type, text);
  if (!value) {
    return validation_error(value.error().message);
  }
  return *std::move(value);
}

/// Reads "(1<NUL>5]", in which a star is an open end.
QueryResult<Comparison> read_range_text(std::string_view text, Type type, DefaultZone zone) {
  const std::size_t middle = text.find('\0');
  if (middle == std::string_view::npos || (text.front() != '(' && text.front() != '[') ||
      (text.back() != ')' && text.back() != ']')) {
    return validation_error("The second argument of RANGE is not a range");
  }
  Comparison range{.kind = Comparison::Kind::range};
  if (const std::string_view low = text.substr(1, middle - 1); low != "*") {
    CUVEE_ASSIGN(Value value, read_literal_text(type, low, zone));
    range.low = {std::move(value), text.front() == '['};
  }
  if (const auto high = text.substr(middle + 1, text.size() - middle - 2); high != "*") {
    CUVEE_ASSIGN(Value value, read_literal_text(type, high, zone));
    range.high = {std::move(value), text.back() == ']'};
  }
  return range;
}

// How the cells of each storage are read and ordered.

struct IntegerCells {
  using Held = std::int64_t;
  static Held hold(const Value& value) { return value.as_integer(); }
  static Held at(const Column& column, std::size_t slot) { return column.integer(slot); }
  static bool is_ordered(Held /*cell*/) { return true; }
  bool operator()(Held left, Held right) const { return left < right; }
};

struct RealCells {
  using Held = double;
  static Held hold(const Value& value) { return value.as_real(); }
  static Held at(const Column& column, std::size_t slot) { return column.real(slot); }
  static bool is_ordered(Held cell) { return !std::isnan(cell); }
  bool operator()(Held left, Held right) const { return left < right; }
};

struct TextCells {
  using Held = std::string;
  static Held hold(const Value& value) { return value.as_text(); }
  static std::string_view at(const Column& column, std::size_t slot) { return column.text(slot); }
  static bool is_ordered(std::string_view /*cell*/) { return true; }
  bool operator()(std::string_view left, std::string_view right) const {
    return compare_texts(type, left, right) < 0;
  }

  Type type;
};

/// An order that is enough to tell equal texts from others, and much cheaper than their true order.
struct ExactTextCells : TextCells {
  bool operator()(std::string_view left, std::string_view right) const {
    return left.size() != right.size() ? left.size() < right.size() : left < right;
  }
};

template <class Cells>
Evaluator::Kernel membership_kernel(const Comparison& comparison, Cells less) {
  std::vector<typename Cells::Held> members;
  for (const Value& value : comparison.values) {
    if (auto member = Cells::hold(value); Cells::is_ordered(member)) {
      members.push_back(std::move(member));
    }
  }
  std::ranges::sort(members, less);
  return [members = std::move(members), less](Operands in) {
    return test_any_slot(*in[0], [&](std::size_t slot) {
      const auto cell = Cells::at(*in[0], slot);
      return Cells::is_ordered(cell) &&
             std::binary_search(members.begin(), members.end(), cell, less);
    });
  };
}

template <class Cells>
Evaluator::Kernel range_kernel(const Comparison& range, Cells less) {
  struct End {
    typename Cells::Held value;
    bool inclusive;
  };
  const auto hold = [](const std::optional<Comparison::Bound>& bound) {
    return bound ? std::optional(End{Cells::hold(bound->value), bound->inclusive}) : std::nullopt;
  };
  return [low = hold(range.low), high = hold(range.high), less](Operands in) {
    const auto ascend = [&](const auto& first, const auto& second, bool or_equal) {
      return or_equal
                 ? Cells::is_ordered(first) && Cells::is_ordered(second) && !less(second, first)
                 : less(first, second);
    };
    return test_any_slot(*in[0], [&](std::size_t slot) {
      const auto cell = Cells::at(*in[0], slot);
      return (!low || ascend(low->value, cell, low->inclusive)) &&
             (!high || ascend(cell, high->value, high->inclusive));
    });
  };
}

Evaluator::Kernel comparison_kernel(const Comparison& comparison, Type type) {
  const auto over = [&](auto cells) {
    return comparison.kind == Comparison::Kind::range ? range_kernel(comparison, cells)
                                                      : membership_kernel(comparison, cells);
  };
  if (storage_of(type) == Storage::text) {
    if (comparison.kind != Comparison::Kind::range && type != Type::decimal) {
      return membership_kernel(comparison, ExactTextCells{});
    }
    return over(TextCells{element_type(type)});
  }
  return storage_of(type) == Storage::real ? over(RealCells{}) : over(IntegerCells{});
}

QueryResult<Evaluator> compile_comparison(const Expression& predicate, const Layout& layout,
                                          Semantics semantics) {
  if (predicate.operands.empty()) {
    return validation_error(fmt::format("{} has no arguments", predicate.spelling()));
  }
  CUVEE_ASSIGN(Evaluator left, Evaluator::compile(predicate.operands[0], layout, semantics));
  const Type type = left.type();
  if (type == Type::unknown) {
    return Evaluator::constant(Value::null(Type::boolean));
  }
  CUVEE_ASSIGN(const Comparison comparison, read_comparison(predicate, type, semantics.zone));
  Evaluator any =
      Evaluator::apply(Type::boolean, {std::move(left)}, comparison_kernel(comparison, type));
  if (comparison.kind == Comparison::Kind::not_in) {
    return bind_function("not", {std::move(any)}, semantics);
  }
  return any;
}

}  // namespace

bool compares_a_column(const Expression& predicate) {
  return is_comparison(predicate.op) && !predicate.operands.empty() &&
         predicate.operands[0].is_identifier();
}

QueryResult<Comparison> read_comparison(const Expression& predicate, Type type, DefaultZone zone) {
  CUVEE_ASSERT(is_comparison(predicate.op), "only a comparison is read as one");
  const OpTraits& traits = traits_of(predicate.op);
  const bool is_between = predicate.op == Op::between;
  const std::size_t count = predicate.operands.size();
  if (count < 2 || (traits.family != OpFamily::membership && count != (is_between ? 3 : 2))) {
    return validation_error(fmt::format("{} does not take {} arguments", traits.spelling, count));
  }
  std::vector<Value> values;
  for (const Expression& operand : std::span(predicate.operands).subspan(1)) {
    if (!operand.is_literal() || operand.value.is_null()) {
      return validation_error(
          fmt::format("The right side of {} must be a literal other than NULL", traits.spelling));
    }
    if (predicate.op == Op::range) {
      return read_range_text(to_string(operand.value), element_type(type), zone);
    }
    // A literal that is a TIMESTAMP already is printed in UTC.
    CUVEE_ASSIGN(values.emplace_back(),
                 read_literal_text(element_type(type), to_string(operand.value),
                                   operand.value.type() == Type::timestamp ? DefaultZone() : zone));
  }
  if (predicate.is_call(OpFamily::equality, OpFamily::membership)) {
    return Comparison{
        traits.has(OpTraits::negated) ? Comparison::Kind::not_in : Comparison::Kind::in,
        std::move(values)};
  }
  Comparison range{.kind = Comparison::Kind::range};
  if (is_between || traits.has(OpTraits::lower_bound)) {
    range.low = {values.front(), traits.has(OpTraits::inclusive)};
  }
  if (!traits.has(OpTraits::lower_bound)) {
    range.high = {values.back(), traits.has(OpTraits::inclusive)};
  }
  return range;
}

QueryResult<Evaluator> compile_filter(const Expression& filter, const Layout& layout,
                                      Semantics semantics) {
  if (is_comparison(filter.op)) {
    return compile_comparison(filter, layout, semantics);
  }
  if (filter.is_call(OpFamily::connective)) {
    std::vector<Evaluator> conditions;
    for (const Expression& operand : filter.operands) {
      CUVEE_ASSIGN(Evaluator condition, compile_filter(operand, layout, semantics));
      conditions.push_back(std::move(condition));
    }
    return bind_function(filter.spelling(), std::move(conditions), semantics);
  }
  if (filter.is_call(Op::like) && filter.operands.size() > 2) {
    // Servers pass over an ESCAPE here: see to_filter.
    return Evaluator::compile(Expression::call(Op::like, {filter.operands[0], filter.operands[1]}),
                              layout, semantics);
  }
  CUVEE_ASSIGN(Evaluator evaluator, Evaluator::compile(filter, layout, semantics));
  if (evaluator.type() == Type::boolean) {
    return evaluator;
  }
  return compile_comparison(Expression::call(Op::equals, {filter, Expression::boolean(true)}),
                            layout, semantics);
}

QueryResult<std::vector<RowIndex>> matching_rows(const Evaluator& filter, const Batch& input) {
  Column scratch;
  CUVEE_ASSIGN(const Column* truths, filter.view(input, scratch));
  std::vector<RowIndex> rows(truths->size());
  std::size_t count = 0;
  // The loop has no branch, because one would be mispredicted for every other row.
  for (RowIndex row = 0; row < rows.size(); ++row) {
    rows[count] = row;
    count += truths->is_null(row) ? 0 : static_cast<std::size_t>(truths->integer(row) != 0);
  }
  rows.resize(count);
  return rows;
}

}  // namespace cuvee
