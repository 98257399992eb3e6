#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/base/json.h"

namespace cuvee {

/// Reads the fields of a config as leniently as Pinot does: a number or a boolean may be quoted,
/// and null is absence. A path is keys joined by dots. The first field of a wrong type is kept for
/// status(), and reads as absent, so a caller reads them all and checks once.
class JsonFields {
 public:
  /// `object` must outlive this.
  explicit JsonFields(const Json& object) : object_(object) {}

  /// The value at `path`, or null if it is absent.
  [[nodiscard]] const Json& at(std::string_view path);
  [[nodiscard]] std::string text(std::string_view path, std::string_view when_empty = {});
  [[nodiscard]] bool flag(std::string_view path);
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view path);
  [[nodiscard]] std::vector<std::string> texts(std::string_view path);

  /// Records the error that the field is not `wanted`, such as "an object".
  void reject(std::string_view path, std::string_view wanted);
  [[nodiscard]] Status status() const { return status_; }

 private:
  const Json& object_;
  Status status_;
};

}  // namespace cuvee
