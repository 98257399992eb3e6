#include "broker/bind/multi_stage/stored_nulls.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace cuvee {
namespace {

constexpr std::string_view stored_nulls_mark = "seeingstorednulls";

bool tells_nulls_apart(const Expression& call) {
  return call.is_call(OpFamily::null_test, OpFamily::distinctness, Op::coalesce);
}

/// Whether a null operand makes the call null.
bool passes_nulls_on(const Expression& call) {
  return !tells_nulls_apart(call) &&
         !call.is_call(Op::case_when, Op::logical_and, Op::logical_or, OpFamily::truth_test);
}

/// Pinot takes a column to hold no null unless its schema has column-based null handling, and so
/// drops every test of it but IS NULL.
enum class Tables : std::uint8_t { all, with_nullable_columns };

using Inputs = std::span<Relation>;

class StoredNullResolver {
 public:
  explicit StoredNullResolver(ColumnNamer& names) : names_(names) {}

  void resolve(Relation& relation) {
    for (Relation& input : relation.inputs) {
      resolve(input);
    }
    for_each_expression(relation, [&](Expression& own) { replace_marks(own, relation.inputs); });
    auto* filter = relation.as<rel::Filter>();
    if (auto* join = relation.as<rel::Join>(); join || filter) {
      std::vector<Expression>& conditions = join ? join->conditions : filter->conditions;
      for (Expression& condition : std::exchange(conditions, {})) {
        add_conjuncts(std::move(condition), conditions);
      }
    }
  }

 private:
  void replace_marks(Expression& expression, Inputs inputs) {
    for (Expression& operand : expression.operands) {
      replace_marks(operand, inputs);
    }
    if (!expression.is_call(stored_nulls_mark)) {
      return;
    }
    Expression call = std::move(expression.operands[0]);
    if (call.is_call(OpFamily::null_test)) {
      if (std::optional<Expression> flag = flag_of(call.operands[0], inputs, Tables::all)) {
        const bool finds_nulls = call.op == Op::is_null;
        Expression stored =
            finds_nulls ? *std::move(flag) : Expression::call(Op::logical_not, {*std::move(flag)});
        call = Expression::call(finds_nulls ? Op::logical_or : Op::logical_and,
                                {std::move(call), std::move(stored)});
      }
    } else if (tells_nulls_apart(call)) {
      for (Expression& operand : call.operands) {
        if (std::optional<Expression> flag =
                flag_of(operand, inputs, Tables::with_nullable_columns)) {
          operand = Expression::call(
              Op::case_when, {*std::move(flag), Expression::literal({}), std::move(operand)});
        }
      }
    }
    expression = std::move(call);
  }

  /// A condition over `inputs` that is true where `value` comes of a stored null, and never null.
  std::optional<Expression> flag_of(const Expression& value, Inputs inputs, Tables tables) {
    ColumnNames columns;
    add_passed_columns(value, columns);
    std::vector<Expression> flags;
    for (const std::string& column : columns) {
      if (const std::optional<std::string> flag = flag_among(inputs, column, tables)) {
        flags.push_back(Expression::call(Op::is_true, {Expression::identifier(*flag)}));
      }
    }
    if (flags.empty()) {
      return std::nullopt;
    }
    return Expression::connect(Op::logical_or, std::move(flags));
  }

  static void add_passed_columns(const Expression& value, ColumnNames& columns) {
    if (value.is_identifier()) {
      columns.insert(value.name);
    } else if (passes_nulls_on(value)) {
      for (const Expression& operand : value.operands) {
        add_passed_columns(operand, columns);
      }
    }
  }

  std::optional<std::string> flag_among(Inputs inputs, const std::string& column, Tables tables) {
    for (Relation& input : inputs) {
      const auto [known, is_new] = flags_.try_emplace({&input, column, tables});
      if (is_new) {
        known->second = add_flag(input, column, tables);
      }
      if (known->second) {
        return known->second;
      }
    }
    return std::nullopt;
  }

  /// The name of a column of `relation` that is true where `column` comes of a stored null.
  std::optional<std::string> add_flag(Relation& relation, const std::string& column,
                                      Tables tables) {
    auto* scan = relation.as<rel::Scan>();
    auto* extend = relation.as<rel::Extend>();
    auto* aggregate = relation.as<rel::Aggregate>();
    auto* operation = relation.as<rel::SetOperation>();
    if (!scan && !extend && !aggregate && !operation) {
      return flag_among(relation.inputs, column, tables);
    }
    std::vector<Definition>& own = scan        ? scan->columns
                                   : extend    ? extend->columns
                                   : aggregate ? aggregate->keys
                                               : operation->columns;
    const auto found = std::ranges::find(own, column, &Definition::name);
    if (found == own.end()) {
      return extend ? flag_among(relation.inputs, column, tables) : std::nullopt;
    }
    std::optional<Expression> flag =
        scan        ? flag_in_table(*scan->table.schema, found->expression, tables)
        : operation ? flag_in_union(*operation, relation.inputs, found - own.begin(), tables)
                    : flag_of(found->expression, relation.inputs, tables);
    if (!flag) {
      return std::nullopt;
    }
    if (aggregate) {
      // Nulls share a group with the rows that hold the default itself.
      flag = Expression::call("booland", {*std::move(flag)});
    }
    std::vector<Definition>& columns = aggregate ? aggregate->calls : own;
    columns.push_back({names_.fresh(column + " is null"), *std::move(flag), Type::boolean});
    return columns.back().name;
  }

  static std::optional<Expression> flag_in_table(const Schema& schema, const Expression& own,
                                                 Tables tables) {
    const Expression& column = own.is_call(array_to_mv) ? own.operands[0] : own;
    const Field* field = schema.find(column.name);
    if (field == nullptr || !schema.keeps_nulls(*field, tables == Tables::all)) {
      return std::nullopt;
    }
    return Expression::call(Op::is_null, {column});
  }

  /// Adds an operand to each input. The column of a set operation has no expression of its own.
  std::optional<Expression> flag_in_union(rel::SetOperation& operation, Inputs inputs,
                                          std::size_t place, Tables tables) {
    if (operation.kind != ast::Query::Kind::set_union) {
      return std::nullopt;
    }
    std::vector<std::optional<Expression>> flags;
    flags.reserve(inputs.size());
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      flags.push_back(flag_of(operation.operands[input][place], {&inputs[input], 1}, tables));
    }
    if (std::ranges::all_of(flags, std::logical_not())) {
      return std::nullopt;
    }
    for (std::size_t input = 0; input < flags.size(); ++input) {
      Expression flag = flags[input].value_or(Expression::boolean(false));
      // A filter passes into the inputs only over plain columns.
      operation.operands[input].push_back(flag.is_call(Op::is_true) ? flag.operands[0] : flag);
    }
    return Expression();
  }

  ColumnNamer& names_;
  /// The map is never iterated, so the order of the addresses shows nowhere.
  std::map<std::tuple<const Relation*, std::string, Tables>, std::optional<std::string>> flags_;
};

struct OuterTestHoister {
  void visit(Relation& relation) {
    for (Relation& input : relation.inputs) {
      visit(input);
    }
    for_each_expression(relation, [this](Expression& own) { visit(own); });
  }

  void visit(Expression& expression) {
    if (expression.is_call(stored_nulls_mark) && !expression.operands[0].is_call(Op::coalesce) &&
        reads_only(expression, outer)) {
      tests.push_back({names.fresh("tested"), std::move(expression), Type::boolean});
      expression = Expression::identifier(tests.back().name);
    }
    for (Expression& operand : expression.operands) {
      visit(operand);
    }
  }

  ColumnTypes outer;
  ColumnNamer& names;
  std::vector<Definition> tests = {};
};

}  // namespace

void hoist_outer_null_tests(Relation& outer, Relation& subquery, ColumnNamer& names) {
  OuterTestHoister hoister{columns_of(outer), names};
  hoister.visit(subquery);
  outer = extended(std::move(outer), std::move(hoister.tests));
}

Term seeing_stored_nulls(Term call) {
  if (tells_nulls_apart(call.expression)) {
    call.expression = Expression::call(stored_nulls_mark, {std::move(call.expression)});
  }
  if (call.unrounded && tells_nulls_apart(*call.unrounded)) {
    call.unrounded = Expression::call(stored_nulls_mark, {*std::move(call.unrounded)});
  }
  return call;
}

Expression without_stored_null_marks(Expression expression) {
  for (Expression& operand : expression.operands) {
    operand = without_stored_null_marks(std::move(operand));
  }
  return expression.is_call(stored_nulls_mark) ? std::move(expression.operands[0])
                                               : std::move(expression);
}

void resolve_stored_nulls(Relation& relation, ColumnNamer& names) {
  StoredNullResolver(names).resolve(relation);
}

}  // namespace cuvee
