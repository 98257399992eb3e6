#include "broker/wire/object_state.h"

#include <algorithm>

#include "broker/wire/wire_scalar.h"

namespace cuvee {

namespace {

struct SetForm {
  ObjectKind kind;
  Type type;
};

/// Where several entries have one kind, the first gives the type that the set is read as.
constexpr SetForm set_forms[] = {
    {ObjectKind::int_set, Type::int32},      {ObjectKind::int_set, Type::boolean},
    {ObjectKind::int_set, Type::unknown},    {ObjectKind::long_set, Type::int64},
    {ObjectKind::long_set, Type::timestamp}, {ObjectKind::float_set, Type::float32},
    {ObjectKind::double_set, Type::float64}, {ObjectKind::string_set, Type::string},
    {ObjectKind::string_set, Type::json},    {ObjectKind::string_set, Type::decimal},
    {ObjectKind::bytes_set, Type::bytes},    {ObjectKind::bytes_set, Type::object},
};

}  // namespace

ByteWriter begin_object(ObjectKind kind) {
  ByteWriter writer;
  writer.int32(static_cast<std::int32_t>(kind));
  return writer;
}

ObjectKind object_kind(std::string_view cell) {
  return cell.size() < 4 ? ObjectKind::null : static_cast<ObjectKind>(ByteReader(cell).int32());
}

ByteReader open_object(std::string_view cell, ObjectKind kind) {
  ByteReader reader(cell);
  if (reader.int32() != static_cast<std::int32_t>(kind)) {
    reader.fail();
  }
  return reader;
}

std::string encode_average(AverageState state) {
  ByteWriter writer = begin_object(ObjectKind::average);
  writer.float64(state.sum);
  writer.int64(state.count);
  return writer.take();
}

Result<AverageState> decode_average(std::string_view cell) {
  ByteReader reader = open_object(cell, ObjectKind::average);
  const AverageState state{reader.float64(), reader.int64()};
  if (!reader.done() || state.count < 0) {
    return invalid("a state is not that of an average");
  }
  return state;
}

std::string encode_set(const Column& values) {
  const Type type = element_type(values.type());
  ByteWriter writer = begin_object(std::ranges::find(set_forms, type, &SetForm::type)->kind);
  writer.count(values.slot_count());
  for (std::size_t slot = 0; slot < values.slot_count(); ++slot) {
    write_scalar(writer, type, values, slot);
  }
  return writer.take();
}

Result<Column> decode_set(std::string_view cell) {
  const auto* form = std::ranges::find(set_forms, object_kind(cell), &SetForm::kind);
  if (form == std::end(set_forms)) {
    return invalid("a state is not a set");
  }
  ByteReader reader = open_object(cell, form->kind);
  Column values(form->type);
  const std::size_t count = reader.count(scalar_width(form->type));
  values.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    read_scalar(reader, form->type, values);
  }
  if (!reader.done()) {
    return invalid("a set's size does not match its bytes");
  }
  return values;
}

std::string encode_double_list(std::span<const double> values) {
  ByteWriter writer = begin_object(ObjectKind::double_list);
  writer.count(values.size());
  for (const double value : values) {
    writer.float64(value);
  }
  return writer.take();
}

Result<std::vector<double>> decode_double_list(std::string_view cell) {
  ByteReader reader = open_object(cell, ObjectKind::double_list);
  std::vector<double> values(reader.count(sizeof(double)));
  for (double& value : values) {
    value = reader.float64();
  }
  if (!reader.done()) {
    return invalid("a state is not a list of doubles");
  }
  return values;
}

}  // namespace cuvee
