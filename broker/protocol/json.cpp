#include "broker/protocol/json.h"

#include <fmt/core.h>

namespace cuvee {

Result<Json> parse_json(std::string_view text) {
  // The library's builder, with a bound: copying and printing a value recurse through its depth.
  struct BoundedBuilder : nlohmann::detail::json_sax_dom_parser<Json> {
    using Base = nlohmann::detail::json_sax_dom_parser<Json>;
    using Base::Base;
    bool start_object(std::size_t size) {
      return ++depth <= json_depth_max && Base::start_object(size);
    }
    bool start_array(std::size_t size) {
      return ++depth <= json_depth_max && Base::start_array(size);
    }
    bool end_object() { return --depth, Base::end_object(); }
    bool end_array() { return --depth, Base::end_array(); }
    int depth = 0;
  };

  Json value;
  BoundedBuilder builder(value);
  try {
    if (!Json::sax_parse(text, &builder)) {
      return invalid(fmt::format("JSON is nested more than {} deep", json_depth_max));
    }
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    return invalid(std::string(message.substr(message.find("] ") + 2)));
  }
  return value;
}

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace cuvee
