#include "broker/compute/partition_function.h"

#include <cstdlib>
#include <string>

#include "broker/base/text.h"
#include "broker/compute/java_text.h"
#include "broker/compute/murmur.h"

namespace cuvee {

std::optional<PartitionFunction> PartitionFunction::named(std::string_view written,
                                                          std::int64_t count) {
  const std::string name = to_lower(written);
  if (count < 1 || count > INT32_MAX) {
    return std::nullopt;
  }
  if (name == "modulo") {
    return PartitionFunction(Kind::modulo, count);
  }
  if (name == "murmur" || name == "murmur2") {
    return PartitionFunction(Kind::murmur, count);
  }
  if (name == "hashcode") {
    return PartitionFunction(Kind::hash_code, count);
  }
  return std::nullopt;
}

Result<std::int64_t> PartitionFunction::partition_of(const Value& value) const {
  // Pinot's functions take a value as the text of what is stored.
  const std::string text = storage_of(value.type()) == Storage::integer
                               ? std::to_string(value.as_integer())
                               : to_string(value);
  if (kind_ == Kind::modulo) {
    CUVEE_ASSIGN(const Value number, parse_value(Type::int64, text));
    return (number.as_integer() % count_ + count_) % count_;
  }
  if (kind_ == Kind::hash_code) {
    const auto hash = static_cast<std::int32_t>(java_hash_code(Value::string(text)));
    return (hash == INT32_MIN ? 0 : std::abs(hash)) % count_;
  }
  constexpr std::uint32_t kafka_seed = 0x9747b28c;
  const auto hash =
      murmur_hash(text, kafka_seed ^ static_cast<std::uint32_t>(text.size()), MurmurTail::standard);
  return (hash & INT32_MAX) % count_;
}

}  // namespace cuvee
