#include "broker/compute/filter.h"
#include "fakes/rows/segment.h"
#include "fakes/server/query/execution.h"
#include "tests/support/property.h"

namespace cuvee::fakes {
namespace {

std::size_t pick_below(std::size_t bound) {
  return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, bound));
}

template <class T>
T pick_from(const std::vector<T>& items) {
  return items[pick_below(items.size())];
}

/// For each type, values at which two ways of comparing could disagree.
const std::map<Type, std::vector<std::string>> awkward_values = {
    {Type::int32, {"-2147483648", "0", "1", "2"}},
    {Type::int64, {"-1", "9007199254740992", "9007199254740993"}},
    {Type::float32, {"-Infinity", "0", "0.1", "2", "NaN"}},
    {Type::float64, {"-Infinity", "0", "0.1", "1e300", "NaN"}},
    {Type::decimal, {"-1", "2", "2.0", "10"}},
    {Type::boolean, {"true", "false"}},
    {Type::string, {"", "1", "A", "a", "null", "é", "\uFF21", "🍷"}},
    {Type::bytes, {"", "00", "7f", "80"}},
};

Segment awkward_segment() {
  Segment segment{.null_handling = true};
  const std::size_t rows = pick_below(5);
  for (const char* name : {"a", "b"}) {
    const auto& [scalar, texts] =
        *std::next(awkward_values.begin(), pick_below(awkward_values.size()));
    const Type type = pick_below(4) == 0 ? array_type(scalar).value_or(scalar) : scalar;
    Column column(type);
    while (column.size() < rows) {
      const Value value = *parse_value(scalar, pick_from(texts));
      const Value other = *parse_value(scalar, pick_from(texts));
      column.append(pick_below(4) == 0
                        ? Value()
                        : (is_array(type) ? Value::array(type, {value, other}) : value));
    }
    segment.schema.fields.push_back({name, type});
    segment.rows.add(name, std::move(column));
  }
  if (rows > 0 && pick_below(40) == 0) {
    while (segment.rows.row_count() <= StoredSegment::piece_rows) {
      segment.rows.append_all(Batch(segment.rows));
    }
  }
  return segment;
}

Expression awkward_filter(const Schema& schema, int depth) {
  if (depth > 0 && pick_below(2) == 0) {
    const auto op =
        pick_from<Op>({Op::logical_and, Op::logical_and, Op::logical_or, Op::logical_not});
    std::vector<Expression> operands = {awkward_filter(schema, depth - 1)};
    if (op != Op::logical_not) {
      operands.push_back(awkward_filter(schema, depth - 1));
    }
    return Expression::call(op, std::move(operands));
  }
  const Field field = pick_from(schema.fields);
  const auto [op, literals] = pick_from<std::pair<Op, std::size_t>>({{Op::equals, 1},
                                                                     {Op::not_equals, 1},
                                                                     {Op::greater, 1},
                                                                     {Op::greater_or_equal, 1},
                                                                     {Op::less, 1},
                                                                     {Op::less_or_equal, 1},
                                                                     {Op::between, 2},
                                                                     {Op::in, 2},
                                                                     {Op::not_in, 2},
                                                                     {Op::is_null, 0}});
  Expression predicate = Expression::call(op, {Expression::identifier(field.name)});
  while (predicate.operands.size() <= literals) {
    predicate.operands.push_back(
        Expression::literal(Value::string(pick_from(awkward_values.at(element_type(field.type))))));
  }
  return predicate;
}

/// The rows as compute takes them: null flags over the defaults.
Batch flagged_defaults(const Segment& segment) {
  Batch rows;
  for (const Field& field : segment.schema.fields) {
    const Column& given = segment.rows.columns[rows.columns.size()];
    Column column(field.type);
    for (std::size_t row = 0; row < given.size(); ++row) {
      column.append(given.is_null(row) ? field.default_null_value() : given.value(row));
      if (given.is_null(row)) {
        column.set_null(row);
      }
    }
    rows.add(field.name, std::move(column));
  }
  return rows;
}

TEST(Filtering, StagesAndPruningKeepExactlyTheRowsThatTheWholeFilterKeeps) {
  const auto store = std::make_shared<ChunkStore>();
  check_property(
      [&] {
        const Segment segment = awkward_segment();
        const Expression filter = awkward_filter(segment.schema, 2);
        const bool null_handling = pick_below(2) == 0;
        RC_LOG() << to_string(filter);

        const Batch all = flagged_defaults(segment);
        const Evaluator whole =
            *compile_filter(filter, Layout::of(all), {.null_handling = null_handling});
        const std::vector<RowIndex> matches = *matching_rows(whole, all);
        Batch expected = all.take(matches);
        expected.add("$docId", Column::of_integers(Type::int32, {matches.begin(), matches.end()}));
        for (std::size_t index = 0; !null_handling && index < expected.columns.size(); ++index) {
          expected.columns[index].clear_nulls();
        }

        const StopFlag stop = false;
        const QueryExecution execution{
            *QueryShape::of({.select = {Expression::identifier("a"), Expression::identifier("b"),
                                        Expression::identifier("$docId")},
                             .filter = filter,
                             .limit = INT32_MAX}),
            {.null_handling = null_handling},
            {{"s", *StoredSegment::load(store, encode_segment(segment), stop)}}};
        const Batch found = *execution.run(stop)->rows;
        RC_ASSERT(found.row_count() == expected.row_count());
        const bool has_same_cells = found.row_count() == 0 || found == expected;
        RC_ASSERT(has_same_cells);
      },
      1500);
}

}  // namespace
}  // namespace cuvee::fakes
