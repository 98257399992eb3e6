#include "broker/base/json.h"

#include <fmt/core.h>

namespace cuvee {

namespace {

constexpr std::size_t json_complaint_size_max = 400;

/// Takes the parser's events, and builds a tree of bounded size and depth from them: copying and
/// printing a value recurse through its depth. With no `root` it only checks the syntax. The
/// library's own hook, a parser callback, takes quadratic time on a long array of objects.
class JsonBuilder {
 public:
  JsonBuilder(Json* root, std::size_t values_max) : next_(root), values_max_(values_max) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(const std::string& text) { return add(text); }
  bool binary(const Json::binary_t& bytes) { return add(bytes); }
  bool start_object(std::size_t /*size*/) { return open(Json::value_t::object); }
  bool start_array(std::size_t /*size*/) { return open(Json::value_t::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool key(const std::string& name) {
    next_ = open_.empty() ? nullptr : &(*open_.back())[name];
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) {
    const std::string_view message = error.what();
    // The library quotes all that it last read, which may be the whole text.
    return fail(std::string(message.substr(message.find("] ") + 2, json_complaint_size_max)));
  }

  Status status;

 private:
  bool add(const auto& value) {
    if (next_ == nullptr) {
      return true;
    }
    if (++values_ > values_max_) {
      return fail(fmt::format("JSON has more than {} values", values_max_));
    }
    next_ = !open_.empty() && open_.back()->is_array() ? &open_.back()->emplace_back() : next_;
    *next_ = value;
    return true;
  }

  bool open(Json::value_t container) {
    if (open_.size() == json_depth_max) {
      return fail(fmt::format("JSON is nested more than {} deep", json_depth_max));
    }
    const bool is_added = add(container);
    if (next_ != nullptr) {
      open_.push_back(next_);
    }
    return is_added;
  }

  bool close() {
    if (next_ != nullptr) {
      open_.pop_back();
    }
    return true;
  }

  bool fail(std::string message) {
    status = invalid(std::move(message));
    return false;
  }

  Json* next_;               ///< Where the next value goes, unless it is an array's element.
  std::vector<Json*> open_;  ///< The arrays and objects that have not ended, outermost first.
  std::size_t values_max_;
  std::size_t values_ = 0;
};

}  // namespace

Status check_json(std::string_view text) {
  // The parser would take a NUL for the end of the text, and skip a byte order mark.
  if (text.find('\0') != std::string_view::npos || text.starts_with('\xEF')) {
    return invalid("it has a character that JSON does not allow");
  }
  JsonBuilder checker(nullptr, 0);
  Json::sax_parse(text, &checker);
  return checker.status;
}

Result<Json> parse_json(std::string_view text, std::size_t values_max) {
  Json value;
  JsonBuilder builder(&value, values_max);
  return Json::sax_parse(text, &builder) ? Result<Json>(std::move(value)) : builder.status.error();
}

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace cuvee
