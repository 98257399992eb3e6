#include "broker/data/json_rewriting.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <vector>

#include "broker/base/json_slices.h"
#include "broker/base/text.h"
#include "broker/data/value.h"

namespace cuvee {
namespace {

/// Bounds the recursion, and how often a byte is passed over. What lies deeper is only minified.
constexpr int rewritten_depth_max = 100;

void write_jackson_string(std::string_view json, std::string& out) {
  if (json.find('\\') == std::string_view::npos) {
    out += json;
    return;
  }
  constexpr std::string_view escaped = "\"\\\b\t\n\f\r";
  constexpr std::string_view letters = "\"\\btnfr";
  out += '"';
  for (const char character : json_string_text(json)) {
    if (const std::size_t at = escaped.find(character); at != std::string_view::npos) {
      out += {'\\', letters[at]};
    } else if (static_cast<unsigned char>(character) < ' ') {
      out += fmt::format("\\u{:04X}", static_cast<int>(character));
    } else {
      out += character;
    }
  }
  out += '"';
}

/// Writes as Java's BigDecimal.toString does, with an exponent for a negative scale and below 1E-6.
std::string scientific_text(const Decimal& number) {
  std::string plain = number.to_plain_string();
  const std::size_t first = plain.find_first_of("123456789");
  if (first == std::string::npos) {
    return "0";
  }
  std::string digits = plain.substr(first, plain.find_last_of("123456789") + 1 - first);
  std::erase(digits, '.');
  const int exponent = static_cast<int>(digits.size()) - 1 - number.scale();
  if (number.scale() >= 0 && exponent >= -6) {
    return plain;
  }
  digits.insert(1, digits.size() > 1 ? "." : "");
  return fmt::format("{}{}E{:+}", number.sign() < 0 ? "-" : "", digits, exponent);
}

/// A number that is too large for its type stays as it was written.
std::string rewritten_number(std::string_view json, JsonFractions fractions) {
  if (json.find_first_of(".eE") == std::string_view::npos) {
    return std::string(json == "-0" ? "0" : json);
  }
  if (fractions == JsonFractions::doubles) {
    const Result<Value> real = parse_value(Type::float64, json);
    return real && std::isfinite(real->as_real()) ? to_string(*real) : std::string(json);
  }
  const Result<Decimal> exact = Decimal::parse(json);
  return exact ? scientific_text(exact->stripped()) : std::string(json);
}

class JsonRewriter {
 public:
  explicit JsonRewriter(JsonFractions fractions) : fractions_(fractions) {}

  void write(std::string_view json, int depth) {
    if (json.starts_with('"')) {
      write_jackson_string(json, out);
    } else if (json == "true" || json == "false" || json == "null" || depth > rewritten_depth_max) {
      out += minify_json(json);
    } else if (json.starts_with('{')) {
      write_object(json_inside(json), depth + 1);
    } else if (json.starts_with('[')) {
      write_array(json_inside(json), depth + 1);
    } else {
      out += rewritten_number(json, fractions_);
    }
  }

  std::string out;

 private:
  void write_array(std::string_view elements, int depth) {
    out += '[';
    for (std::string_view comma; !trim(elements).empty(); comma = ",") {
      out += comma;
      write(take_json_value(elements), depth);
    }
    out += ']';
  }

  void write_object(std::string_view members, int depth) {
    std::vector<std::string_view> keys;
    std::map<std::string, std::string_view> values;
    while (!trim(members).empty()) {
      const std::string_view key = take_json_value(members);
      if (values.insert_or_assign(json_string_text(key), take_json_value(members)).second) {
        keys.push_back(key);
      }
    }
    out += '{';
    for (const std::string_view& key : keys) {
      out += &key == keys.data() ? "" : ",";
      write_jackson_string(key, out);
      out += ':';
      write(values[json_string_text(key)], depth);
    }
    out += '}';
  }

  JsonFractions fractions_;
};

}  // namespace

std::string rewrite_json(std::string_view json, JsonFractions fractions) {
  JsonRewriter rewriter(fractions);
  rewriter.write(trim(json), 0);
  return std::move(rewriter.out);
}

}  // namespace cuvee
