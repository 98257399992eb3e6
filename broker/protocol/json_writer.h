#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "broker/protocol/json_cell.h"

namespace cuvee {

/// Writes JSON on one line, with keys in the order given, and puts in the commas.
class JsonWriter {
 public:
  /// `bracket` is { or [.
  void open(char bracket) {
    value() += bracket;
    follows_value_ = false;
  }
  void close(char bracket) {
    out_ += bracket;
    follows_value_ = true;
  }
  JsonWriter& key(std::string_view name) {
    string(name);
    out_ += ':';
    follows_value_ = false;
    return *this;
  }

  void string(std::string_view text) { append_json_string(value(), text); }
  void number(std::int64_t number) { value() += std::to_string(number); }
  void boolean(bool flag) { value() += flag ? "true" : "false"; }
  void cell(const Column& column, std::size_t row) { append_json_cell(value(), column, row); }
  /// Text that is JSON already.
  void raw(std::string_view json) { value() += json; }
  void strings(const auto& texts) {
    open('[');
    for (const auto& text : texts) {
      string(text);
    }
    close(']');
  }

  [[nodiscard]] std::string take() { return std::move(out_); }

 private:
  std::string& value() {
    if (follows_value_) {
      out_ += ',';
    }
    follows_value_ = true;
    return out_;
  }

  std::string out_;
  bool follows_value_ = false;
};

}  // namespace cuvee
