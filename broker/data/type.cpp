#include "broker/data/type.h"

#include <algorithm>
#include <iterator>

#include "broker/base/text.h"

namespace cuvee {

namespace {

struct TypeFacts {
  std::string_view name;
  Type element;
  Storage storage;
};

/// In the order of Type.
constexpr TypeFacts type_facts[] = {
    {"INT", Type::int32, Storage::integer},
    {"LONG", Type::int64, Storage::integer},
    {"FLOAT", Type::float32, Storage::real},
    {"DOUBLE", Type::float64, Storage::real},
    {"BIG_DECIMAL", Type::decimal, Storage::text},
    {"BOOLEAN", Type::boolean, Storage::integer},
    {"TIMESTAMP", Type::timestamp, Storage::integer},
    {"STRING", Type::string, Storage::text},
    {"JSON", Type::json, Storage::text},
    {"BYTES", Type::bytes, Storage::text},
    {"OBJECT", Type::object, Storage::text},
    {"UNKNOWN", Type::unknown, Storage::integer},
    {"INT_ARRAY", Type::int32, Storage::integer},
    {"LONG_ARRAY", Type::int64, Storage::integer},
    {"FLOAT_ARRAY", Type::float32, Storage::real},
    {"DOUBLE_ARRAY", Type::float64, Storage::real},
    {"BOOLEAN_ARRAY", Type::boolean, Storage::integer},
    {"TIMESTAMP_ARRAY", Type::timestamp, Storage::integer},
    {"STRING_ARRAY", Type::string, Storage::text},
    {"BYTES_ARRAY", Type::bytes, Storage::text},
};
static_assert(std::size(type_facts) == static_cast<std::size_t>(Type::bytes_array) + 1);

std::optional<Type> first_type_from(Type first, const auto& matches) {
  const auto* found =
      std::find_if(type_facts + static_cast<std::size_t>(first), std::end(type_facts), matches);
  if (found == std::end(type_facts)) {
    return std::nullopt;
  }
  return static_cast<Type>(found - type_facts);
}

}  // namespace

Type element_type(Type type) { return type_facts[static_cast<std::size_t>(type)].element; }

std::optional<Type> array_type(Type element) {
  return first_type_from(Type::int32_array,
                         [element](const TypeFacts& facts) { return facts.element == element; });
}

Storage storage_of(Type type) { return type_facts[static_cast<std::size_t>(type)].storage; }

std::string_view to_string(Type type) { return type_facts[static_cast<std::size_t>(type)].name; }

std::optional<Type> parse_type(std::string_view name) {
  return first_type_from(Type::int32, [name](const TypeFacts& facts) {
    return equals_ignoring_case(facts.name, name);
  });
}

}  // namespace cuvee
