#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "broker/data/json_cell.h"

namespace cuvee {

/// Writes JSON on one line, with keys in the order given, and puts in the commas.
class JsonWriter {
 public:
  /// `bracket` is { or [.
  void open(char bracket) {
    value().append(bracket);
    follows_value_ = false;
  }
  void close(char bracket) {
    out_.append(bracket);
    follows_value_ = true;
  }
  JsonWriter& key(std::string_view name) {
    string(name);
    out_.append(':');
    follows_value_ = false;
    return *this;
  }

  void string(std::string_view text) { append_json_string(value(), text); }
  void number(std::int64_t number) { append_json_integer(value(), number); }
  void boolean(bool flag) { raw(flag ? "true" : "false"); }
  void rows(const Batch& rows) { append_json_rows(value(), rows); }
  /// Writes text that is already JSON.
  void raw(std::string_view json) { value().append(json); }
  void strings(const auto& texts) {
    open('[');
    for (const auto& text : texts) {
      string(text);
    }
    close(']');
  }

  [[nodiscard]] std::string take() { return out_.take(); }

 private:
  OutputBuffer& value() {
    if (follows_value_) {
      out_.append(',');
    }
    follows_value_ = true;
    return out_;
  }

  OutputBuffer out_;
  bool follows_value_ = false;
};

}  // namespace cuvee
