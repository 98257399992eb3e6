#include "broker/data/column.h"

namespace cuvee {

/// Each part is its length, and then its items as they lie in memory.
std::string Column::pack() const {
  std::string packed;
  packed.reserve(byte_size() + 6 * sizeof(std::size_t));
  const auto append = [&packed](const auto& part) {
    const std::size_t size = part.size();
    packed.append(reinterpret_cast<const char*>(&size), sizeof size);
    packed.append(reinterpret_cast<const char*>(part.data()), size * sizeof part[0]);
  };
  std::apply([&](const auto&... each) { (append(each), ...); }, parts(*this));
  return packed;
}

Column Column::unpack(Type type, std::string_view packed) {
  const auto take = [&packed](void* place, std::size_t size) {
    packed.remove_prefix(packed.copy(static_cast<char*>(place), size));
  };
  const auto fill = [&take](auto& part) {
    std::size_t size = 0;
    take(&size, sizeof size);
    part.resize(size);
    take(part.data(), size * sizeof part[0]);
  };
  Column column(type);
  std::apply([&](auto&... each) { (fill(each), ...); }, parts(column));
  return column;
}

}  // namespace cuvee
