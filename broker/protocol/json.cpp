#include "broker/protocol/json.h"

#include <fmt/core.h>

namespace cuvee {

namespace {

constexpr std::size_t json_complaint_size_max = 400;

/// The library's builder, with bounds: copying and printing a value recurse through its depth.
struct BoundedBuilder : nlohmann::detail::json_sax_dom_parser<Json> {
  using Base = nlohmann::detail::json_sax_dom_parser<Json>;
  BoundedBuilder(Json& value, std::size_t values_max) : Base(value), values_left(values_max) {}

  bool count() { return values_left-- > 0; }
  bool descend() { return ++depth <= json_depth_max && count(); }

  bool null() { return count() && Base::null(); }
  bool boolean(bool value) { return count() && Base::boolean(value); }
  bool number_integer(std::int64_t value) { return count() && Base::number_integer(value); }
  bool number_unsigned(std::uint64_t value) { return count() && Base::number_unsigned(value); }
  bool number_float(double value, const std::string& text) {
    return count() && Base::number_float(value, text);
  }
  bool string(std::string& text) { return count() && Base::string(text); }
  bool start_object(std::size_t size) { return descend() && Base::start_object(size); }
  bool start_array(std::size_t size) { return descend() && Base::start_array(size); }
  bool end_object() { return --depth, Base::end_object(); }
  bool end_array() { return --depth, Base::end_array(); }

  std::size_t values_left;
  int depth = 0;
};

std::string complaint_of(const Json::exception& error) {
  const std::string_view message = error.what();
  // The library quotes all that it last read, which may be the whole text.
  return std::string(message.substr(message.find("] ") + 2, json_complaint_size_max));
}

/// Builds nothing.
struct SyntaxChecker : nlohmann::detail::json_sax_acceptor<Json> {
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) {
    verdict = invalid(complaint_of(error));
    return false;
  }

  Status verdict;
};

}  // namespace

Status check_json_syntax(std::string_view text) {
  SyntaxChecker checker;
  Json::sax_parse(text, &checker);
  return checker.verdict;
}

Result<Json> parse_json(std::string_view text, std::size_t values_max) {
  Json value;
  BoundedBuilder builder(value, values_max);
  try {
    if (!Json::sax_parse(text, &builder)) {
      return invalid(builder.depth > json_depth_max
                         ? fmt::format("JSON is nested more than {} deep", json_depth_max)
                         : fmt::format("JSON has more than {} values", values_max));
    }
  } catch (const Json::exception& error) {
    return invalid(complaint_of(error));
  }
  return value;
}

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace cuvee
