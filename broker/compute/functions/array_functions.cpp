#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "broker/compute/aggregates/aggregate_library.h"
#include "broker/compute/cast.h"
#include "broker/compute/functions/row_function.h"

namespace cuvee {
namespace {

using Elements = std::vector<Value>;

Elements elements_of(const Row& in, std::size_t at = 0) { return in.value(at).elements(); }

/// Makes an array of the first operand's type.
Cell same_array(const Row& in, Elements elements) {
  return Value::array(in.value(0).type(), std::move(elements));
}

Cell sum_elements(const Row& in, bool averages) {
  const Elements elements = elements_of(in);
  double sum = 0;
  for (const Value& element : elements) {
    if (storage_of(element.type()) == Storage::text) {
      return invalid("the elements are not numbers");
    }
    sum += element.to_double();
  }
  return Value::float64(averages ? sum / static_cast<double>(elements.size()) : sum);
}

Cell extreme_element(const Row& in, bool greatest) {
  const Elements elements = elements_of(in);
  if (elements.empty()) {
    return invalid("the array is empty");
  }
  return greatest ? std::ranges::max(elements, ValueOrder())
                  : std::ranges::min(elements, ValueOrder());
}

std::int64_t index_of_element(const Row& in) {
  const Elements elements = elements_of(in);
  const auto found = std::ranges::find(elements, in.value(1));
  return found == elements.end() ? -1 : found - elements.begin();
}

Cell element_at(const Row& in) {
  const Elements elements = elements_of(in);
  const std::int64_t place = in.integer(1);
  return place >= 1 && place <= std::ssize(elements)
             ? elements[place - 1]
             : placeholder_of(element_type(in.value(0).type()));
}

Cell reverse_elements(const Row& in) {
  const Elements elements = elements_of(in);
  return same_array(in, {elements.rbegin(), elements.rend()});
}

Cell sort_elements(const Row& in) {
  const Elements elements = elements_of(in);
  const std::multiset<Value, ValueOrder> sorted(elements.begin(), elements.end());
  return same_array(in, {sorted.begin(), sorted.end()});
}

Cell distinct_elements(const Row& in) {
  Elements kept;
  std::set<Value, ValueOrder> seen;
  for (Value& element : elements_of(in)) {
    if (seen.insert(element).second) {
      kept.push_back(std::move(element));
    }
  }
  return same_array(in, std::move(kept));
}

Cell concatenate_arrays(const Row& in) {
  Elements elements = elements_of(in);
  std::ranges::move(elements_of(in, 1), std::back_inserter(elements));
  return same_array(in, std::move(elements));
}

Cell join_elements(const Row& in) {
  std::string text;
  const Elements elements = elements_of(in);
  for (const Value& element : elements) {
    text.append(&element == elements.data() ? "" : in.text(1)).append(element.as_text());
    CUVEE_TRY(check_text_size(text.size()));
  }
  return Value::string(std::move(text));
}

QueryResult<Evaluator> bind_value_in(Call call) {
  const Type type = call.operands[0].type();
  if (!is_array(type)) {
    return unsupported_type(call, type);
  }
  std::set<Value, ValueOrder> wanted;
  for (std::size_t at = 1; at < call.operands.size(); ++at) {
    CUVEE_ASSIGN(Value value, literal_operand(call, at, element_type(type)));
    wanted.insert(std::move(value));
  }
  CUVEE_TRY(convert_operands(call, "a"));
  return map_rows(std::move(call), type, [wanted](const Row& in) {
    Elements elements = elements_of(in);
    std::erase_if(elements, [&](const Value& element) { return !wanted.contains(element); });
    return same_array(in, std::move(elements));
  });
}

QueryResult<Evaluator> bind_array_literal(Call call) {
  Type element = call.operands[0].type();
  for (const Evaluator& operand : call.operands) {
    if (operand.constant_value() == nullptr) {
      return execution_error(fmt::format("Function {} takes only literals", call.name));
    }
    if (operand.type() != element && !(is_numeric(element) && is_numeric(operand.type()))) {
      return unsupported_type(call, operand.type());
    }
    element = std::max(element, operand.type());
  }
  const std::optional<Type> type = array_type(element);
  if (!type) {
    return unsupported_type(call, element);
  }
  Elements elements;
  for (std::size_t at = 0; at < call.operands.size(); ++at) {
    CUVEE_ASSIGN(elements.emplace_back(), literal_operand(call, at, element));
  }
  return Evaluator::constant(Value::array(*type, std::move(elements)));
}

/// Binds the functions whose names end in the type of the elements, such as arraySortInt.
QueryResult<Evaluator> bind_typed_array(Call call) {
  constexpr std::pair<std::string_view, Type> endings[] = {{"Int", Type::int32_array},
                                                           {"Long", Type::int64_array},
                                                           {"Double", Type::float64_array},
                                                           {"String", Type::string_array}};
  for (const auto& [ending, type] : endings) {
    if (call.name.ends_with(ending) && is_array(call.operands[0].type())) {
      call.operands[0] = cast_to(call.operands[0], type);
    }
  }
  return bind_by_row(std::move(call));
}

constexpr Function typed_array(std::string_view name, std::string_view signature,
                               std::string_view usage, Cell (*compute)(const Row&)) {
  Function function = by_row(name, signature, usage, compute);
  function.bind = bind_typed_array;
  return function;
}

Cell has_element(const Row& in) { return Value::boolean(index_of_element(in) >= 0); }
Cell find_element(const Row& in) { return Value::int64(index_of_element(in)); }

}  // namespace

std::span<const Function> array_functions() {
  using In = const Row&;
  static constexpr Function functions[] = {
      {"arrayValueConstructor", 1, any_number, bind_array_literal, false,
       "(literal, ..) `ARRAY[1, 2]`"},
      {"valueIn", 2, any_number, bind_value_in, true, "(array, literal, ..) Keeps those elements."},
      by_row(
          "arrayLength", "a>i", "(array)",
          [](In in) -> Cell { return Value::int64(std::ssize(elements_of(in))); }, "cardinality"),
      by_row("arraySum", "a>d", "(array)", [](In in) { return sum_elements(in, false); }),
      by_row("arrayAverage", "a>d", "(array)", [](In in) { return sum_elements(in, true); }),
      by_row("arrayMin", "a>e", "(array)", [](In in) { return extreme_element(in, false); }),
      by_row("arrayMax", "a>e", "(array)", [](In in) { return extreme_element(in, true); }),
      by_row("arrayToString", "Ss>s", "(array, separator)", join_elements),
      typed_array("arrayContainsInt", "ae>b", "(array, x)", has_element),
      typed_array("arrayContainsString", "ae>b", "(array, x)", has_element),
      typed_array("arrayIndexOfInt", "ae>i", "(array, x) From 0, or -1.", find_element),
      typed_array("arrayIndexOfString", "ae>i", "(array, x) From 0, or -1.", find_element),
      typed_array("arrayElementAtInt", "ai>e", "(array, index) From 1; else 0.", element_at),
      typed_array("arrayElementAtLong", "ai>e", "(array, index) From 1; else 0.", element_at),
      typed_array("arrayElementAtDouble", "ai>e", "(array, index) From 1; else 0.", element_at),
      typed_array("arrayElementAtString", "ai>e", "(array, index) From 1; else empty.", element_at),
      typed_array("arrayReverseInt", "a>a", "(array)", reverse_elements),
      typed_array("arrayReverseString", "a>a", "(array)", reverse_elements),
      typed_array("arraySortInt", "a>a", "(array)", sort_elements),
      typed_array("arraySortString", "a>a", "(array)", sort_elements),
      typed_array("arrayDistinctInt", "a>a", "(array)", distinct_elements),
      typed_array("arrayDistinctString", "a>a", "(array)", distinct_elements),
      typed_array("arrayConcatInt", "aa>a", "(array, array)", concatenate_arrays),
      typed_array("arrayConcatString", "aa>a", "(array, array)", concatenate_arrays),
  };
  return functions;
}

}  // namespace cuvee
