#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "broker/compute/aggregates/aggregate_library.h"
#include "sim/explore/queries/call_maker.h"

namespace cuvee::sim {
namespace {

constexpr int tries_for_an_aggregate = 6;

/// How an aggregate's value depends on the order and the layout of the rows.
enum class Dependence {
  none,      ///< It does not, but for the rounding of reals. That holds for a HyperLogLog too.
  rank,      ///< It estimates a percentile.
  order,     ///< It lists values in no set order, unless they are to be distinct.
  segments,  ///< It counts a value once in each segment.
};

Dependence dependence_of(const std::string& name) {
  if (name.starts_with("percentile") && name != "percentile") {
    return Dependence::rank;
  }
  if (name == "arrayAgg" || name == "listAgg") {
    return Dependence::order;
  }
  return name == "segmentPartitionedDistinctCount" ? Dependence::segments : Dependence::none;
}

/// The multi-stage dialect lacks the last operands of some aggregates.
std::size_t multi_stage_operands_max(const std::string& name) {
  static const std::map<std::string, std::size_t> counts = {
      {"mode", 1}, {"sumPrecision", 1}, {"listAgg", 2}};
  const auto found = counts.find(name);
  return found != counts.end() ? found->second : any_number;
}

}  // namespace

std::optional<CallMaker::Call> CallMaker::aggregate(const std::optional<Term>& over) {
  const Signature& signature = draw_signature(aggregate_signatures());
  for (int tries = 0; tries < tries_for_an_aggregate; ++tries) {
    if (std::optional<Call> call = aggregate_of(signature, over)) {
      return call;
    }
  }
  return std::nullopt;
}

/// With `is_added`, the operand is of numbers so modest that no order of adding them shows.
std::optional<CallMaker::Call> CallMaker::aggregated_operand(const Parameter& parameter,
                                                             const Signature& signature,
                                                             std::span<const Call> earlier,
                                                             bool is_added) {
  if (parameter.name == "'type'") {
    return among({Value::string(std::string(to_string(element_type(earlier[0].pool.field.type))))},
                 0);
  }
  if (!parameter.literals.empty()) {
    return among(parameter.literals, 0);
  }
  if (parameter.name == "condition") {
    return Call{{alike(Sort::other, "({0})", {condition_()}), pool_of_booleans()}};
  }
  const bool takes_lists = (signature.traits & AggregateFunction::multi_value) != 0;
  const bool is_estimate = dependence_of(signature.names[0]) == Dependence::rank;
  std::optional<Call> operand = input([&](Type type) {
    const Type element = takes_lists ? element_type(type) : type;
    if (parameter.name == "text" || parameter.name == "time") {
      return parameter.name == "text" ? type == Type::string
                                      : is_whole_type(type) || type == Type::timestamp;
    }
    return is_whole_type(element) ||
           (!is_estimate && (type == Type::float32 || type == Type::float64)) ||
           (!is_added && (element == Type::string || type == Type::boolean));
  });
  if (!operand || !is_added || operand->is_modest || parameter.name == "time") {
    return operand;
  }
  if (!operand->pool.holds_integers() || !operand->pool.holds_numbers_below(0x1p42)) {
    return std::nullopt;
  }
  return Call{{alike(Sort::other, "CAST({0} % 100 AS BIGINT)", {std::move(operand->term)}),
               pool_of_numbers(Type::int64)}};
}

Term CallMaker::draw_filter(const std::string& name, std::span<const Call> operands) {
  std::vector<Term> conditions;
  // The model holds no defaults under null handling, so such an aggregate is kept from nulls.
  const bool sees_defaults =
      is_on_server(operands) && mode_.null_handling &&
      reads_nulls_as_defaults(Expression::call(canonical_function_name(name), {}));
  for (const Call& operand : operands) {
    if (sees_defaults && !operand.is_constant && !is_array(operand.pool.field.type)) {
      conditions.push_back(alike(Sort::other, "{0} IS NOT NULL", {operand.term}));
    }
  }
  if (conditions.empty()) {
    return dice_.percent(15) ? alike(Sort::optional, " FILTER (WHERE {0})", {condition_()})
                             : Term();
  }
  return alike(Sort::other, " FILTER (WHERE {0} AND {1})", {conditions.front(), conditions.back()});
}

std::optional<CallMaker::Call> CallMaker::aggregate_of(const Signature& signature,
                                                       const std::optional<Term>& over) {
  std::string name = signature.names[0];
  const Dependence dependence = dependence_of(name);
  std::vector<const Parameter*> parameters = draw_parameters(signature);
  if (mode_.multi_stage) {
    parameters.resize(std::min(parameters.size(), multi_stage_operands_max(name)));
  }
  // Only the trial tells whether the result is a real, which then needs modest operands.
  const bool is_added = dependence == Dependence::rank || dice_.percent(60);
  std::vector<Call> operands;
  std::vector<std::string> places;
  for (const Parameter* parameter : parameters) {
    std::optional<Call> operand = aggregated_operand(*parameter, signature, operands, is_added);
    if (!operand) {
      return std::nullopt;
    }
    places.push_back(fmt::format("{{{}}}", operands.size()));
    operands.push_back(*std::move(operand));
  }
  std::string spelt = name;
  if (is_array(operands[0].pool.field.type)) {
    const bool gets_suffix = (signature.traits & AggregateFunction::gets_mv_suffix) != 0;
    name += name == "arrayAgg" ? "" : "MV";
    spelt = gets_suffix && !mode_.multi_stage && dice_.percent(50) ? spelt : name;
  }
  std::optional<ColumnPool> result = try_call(name, operands);
  if (!result) {
    return std::nullopt;
  }
  const Type type = result->field.type;
  const bool is_total = name.starts_with("sum");
  if ((storage_of(type) == Storage::real || is_total) && !is_added) {
    return std::nullopt;
  }
  const std::string tail = fmt::format("{{{}}}{{{}}}", operands.size(), operands.size() + 1);
  Call call{{{Sort::aggregate, fmt::format("{}({}){}", spelt, fmt::join(places, ", "), tail),
              model_of(name, operands, "collect(?)" + tail)},
             *std::move(result)}};
  call.is_comparable = dependence == Dependence::none && name != "sumPrecision" &&
                       (is_whole_type(type) || type == Type::boolean);
  if (dependence == Dependence::rank) {
    call.term.model = fmt::format("IFNULL(near_percentile(collect({{0}}){}, {{1}}, 5), {})", tail,
                                  call.term.model);
  } else if (dependence == Dependence::segments && !over) {
    call.term.model = fmt::format("any_between(COUNT(DISTINCT {{0}}){0}, COUNT({{0}}){0})", tail);
  } else if (name == "sumPrecision" && mode_.multi_stage) {
    call.term.model = "CAST(" + call.term.model + " AS REAL)";
  }
  const bool is_sorted =
      operands.back().pool.values[0] == Value::boolean(true) && operands.back().is_constant;
  Term filter = draw_filter(name, operands);
  for (Call& operand : operands) {
    call.term.operands.push_back(std::move(operand.term));
  }
  call.term.operands.push_back(std::move(filter));
  call.term.operands.push_back(over.value_or(Term()));
  if (dependence == Dependence::order && !is_sorted) {
    const std::string blind = is_array(type) ? "arraySortString" : "length";
    call.term = {Sort::other,
                 blind + "({0})",
                 fmt::format("in_broker('{}({})', {{0}})", blind, to_string(type)),
                 {std::move(call.term)}};
  }
  return call;
}

}  // namespace cuvee::sim
