#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <unicode/ustring.h>

#include <algorithm>

#include "broker/base/text.h"
#include "broker/base/utf8.h"
#include "broker/compute/functions/row_function.h"
#include "broker/compute/java_text.h"

namespace cuvee {
namespace {

Cell text_cell(std::string_view text) {
  CUVEE_TRY(check_text_size(text.size()));
  return Value::string(std::string(text));
}

Cell units_cell(std::u16string_view units) { return text_cell(from_utf16(units)); }

/// A position of npos becomes -1.
Cell position_cell(std::size_t position) {
  return Value::int32(static_cast<std::int32_t>(position));
}

/// Unlike find(), it takes linear time whatever the text.
std::size_t find_bytes(std::string_view text, std::string_view part) {
  const auto* found =
      static_cast<const char*>(memmem(text.begin(), text.size(), part.begin(), part.size()));
  return found == nullptr && !part.empty() ? std::string::npos
                                           : static_cast<std::size_t>(found - text.begin());
}

Status charge_finding(std::string_view text, std::string_view part) {
  return charge_search(text.size() + 1 - std::min(text.size(), part.size()), part.size());
}

Cell change_case(std::string_view text, decltype(&u_strToUpper) change) {
  const std::u16string units = to_utf16(text);
  // A change of case turns one UTF-16 unit into at most three.
  std::u16string changed(3 * units.size(), 0);
  UErrorCode error = U_ZERO_ERROR;
  changed.resize(static_cast<std::size_t>(
      change(changed.data(), static_cast<std::int32_t>(changed.size()), units.data(),
             static_cast<std::int32_t>(units.size()), "", &error)));
  return units_cell(changed);
}

constexpr std::int64_t past_any_text = std::int64_t{1} << 40;

/// A negative position counts from the end.
Cell cut_text(std::string_view text, std::int64_t begin, std::int64_t end) {
  const std::u16string units = to_utf16(text);
  const auto place = [size = std::ssize(units)](std::int64_t at) {
    return static_cast<std::size_t>(std::clamp<std::int64_t>(at < 0 ? size + at : at, 0, size));
  };
  return units_cell(units.substr(place(begin), std::max(place(begin), place(end)) - place(begin)));
}

Cell substr_from_zero(const Row& in) {
  const std::int64_t end = in.integer_or(2, -1);
  return cut_text(in.text(0), in.integer(1), end == -1 ? past_any_text : end);
}

Cell substring_from_one(const Row& in) {
  const std::int64_t begin = in.integer(1) - 1;
  return cut_text(in.text(0), begin, begin + in.integer_or(2, past_any_text));
}

Cell strip_ends(std::string_view text, std::u16string_view characters, bool leading,
                bool trailing) {
  CUVEE_TRY(charge_search(text.size(), characters.size()));
  std::u16string units = to_utf16(text);
  units.erase(0, leading ? units.find_first_not_of(characters) : 0);
  units.resize(trailing ? units.find_last_not_of(characters) + 1 : units.size());
  return units_cell(units);
}

constexpr std::u16string_view white_space_units = u" \t\n\v\f\r";

Cell trim_text(const Row& in) {
  if (in.size() == 1) {
    return strip_ends(in.text(0), u" ", true, true);
  }
  const std::string_view side = in.text(0);
  if (in.size() != 3 || (side != "BOTH" && side != "LEADING" && side != "TRAILING")) {
    return invalid("its form is TRIM([BOTH | LEADING | TRAILING] [characters] FROM text)");
  }
  return strip_ends(in.text(2), to_utf16(in.text(1)), side != "TRAILING", side != "LEADING");
}

Cell reverse_text(const Row& in) {
  std::string reversed;
  for (std::string_view rest = in.text(0); !rest.empty();) {
    const std::size_t size = std::max<std::size_t>(first_code_point(rest).size, 1);
    reversed.append(rest.rend() - static_cast<std::ptrdiff_t>(size), rest.rend());
    rest.remove_prefix(size);
  }
  std::ranges::reverse(reversed);
  return text_cell(reversed);
}

Cell join_texts(std::string_view left, std::string_view between, std::string_view right) {
  return text_cell(std::string(left).append(between).append(right));
}

Cell replace_text(std::string_view text, std::string_view old_part, std::string_view new_part) {
  std::string result;
  for (std::size_t at = 0;
       !old_part.empty() && (at = find_bytes(text, old_part)) != std::string::npos;) {
    result.append(text.substr(0, at)).append(new_part);
    CUVEE_TRY(check_text_size(result.size()));
    text.remove_prefix(at + old_part.size());
  }
  return text_cell(result.append(text));
}

Cell find_last(const Row& in) {
  CUVEE_TRY(charge_finding(in.text(0), in.text(1)));
  return position_cell(to_utf16(in.text(0)).rfind(to_utf16(in.text(1))));
}

Cell find_occurrence(const Row& in) {
  CUVEE_TRY(charge_finding(in.text(0), in.text(1)));
  const std::u16string text = to_utf16(in.text(0));
  const std::u16string part = to_utf16(in.text(1));
  std::int64_t count = in.integer_or(2, 1);
  std::size_t at = count > 0 ? text.find(part) : std::string::npos;
  while (--count > 0 && at != std::string::npos && !part.empty()) {
    at = text.find(part, at + 1);
  }
  return position_cell(at);
}

Cell pad_text(const Row& in, bool on_left) {
  const std::u16string text = to_utf16(in.text(0));
  const std::u16string pad = in.text(2).empty() ? u" " : to_utf16(in.text(2));
  const auto missing =
      static_cast<std::size_t>(std::max<std::int64_t>(in.integer(1) - std::ssize(text), 0));
  CUVEE_TRY(check_text_size(missing));
  std::u16string padding;
  while (padding.size() < missing) {
    padding += pad;
  }
  padding.resize(missing);
  return units_cell(on_left ? padding + text : text + padding);
}

Cell repeat_text(const Row& in) {
  const auto times = static_cast<std::size_t>(std::max<std::int64_t>(in.integer(1), 0));
  CUVEE_TRY(check_text_size(times * in.text(0).size()));
  std::string result;
  while (result.size() < times * in.text(0).size()) {
    result += in.text(0);
  }
  return text_cell(result);
}

/// Empty parts are left out, except at the end. With no separator, white space separates.
std::vector<Value> split_text(std::string_view text, std::string_view separator) {
  std::vector<Value> parts;
  for (bool more = !text.empty(); more;) {
    const std::size_t at =
        separator.empty() ? text.find_first_of(" \t\n\v\f\r") : find_bytes(text, separator);
    more = at != std::string::npos;
    if (more ? at > 0 : !separator.empty() || !text.empty()) {
      parts.push_back(Value::string(std::string(text.substr(0, at))));
    }
    text.remove_prefix(more ? at + std::max<std::size_t>(separator.size(), 1) : 0);
  }
  return parts;
}

Cell split_part(const Row& in) {
  const std::vector<Value> parts = split_text(in.text(0), in.text(1));
  const std::int64_t at = in.integer(2) + (in.integer(2) < 0 ? std::ssize(parts) : 0);
  return at >= 0 && at < std::ssize(parts) ? parts[at] : Value::string("null");
}

Cell first_code_point_of(const Row& in) {
  if (in.text(0).empty()) {
    return invalid("the text is empty");
  }
  return Value::int64(first_code_point(in.text(0)).value);
}

Cell character_of(const Row& in) {
  const std::int64_t code = in.integer(0);
  if (code < 0 || code > 0x10ffff) {
    return invalid(fmt::format("{} is not a code point", code));
  }
  std::string text;
  append_code_point(text, U_IS_SURROGATE(code) ? U'?' : static_cast<char32_t>(code));
  return text_cell(text);
}

Cell text_distance(const Row& in) {
  const std::u16string left = to_utf16(in.text(0));
  const std::u16string right = to_utf16(in.text(1));
  const auto [in_left, in_right] = std::ranges::mismatch(left, right);
  const bool is_prefix = in_left == left.end() || in_right == right.end();
  return Value::int64(is_prefix ? std::ssize(left) - std::ssize(right) : *in_left - *in_right);
}

Cell decode_base64(const Row& in) {
  std::string bytes;
  if (!absl::Base64Unescape(to_absl(in.text(0)), &bytes)) {
    return invalid("the text is not Base64");
  }
  return Value::bytes(std::move(bytes));
}

}  // namespace

std::span<const Function> string_functions() {
  using In = const Row&;
  static constexpr Function functions[] = {
      by_row("upper", "s>s", "(text)", [](In in) { return change_case(in.text(0), u_strToUpper); }),
      by_row("lower", "s>s", "(text)", [](In in) { return change_case(in.text(0), u_strToLower); }),
      by_row("length", "s>i", "(text)",
             [](In in) { return position_cell(to_utf16(in.text(0)).size()); }),
      by_row("trim", "s|ss>s", "([[side] [characters] FROM] text)", trim_text),
      by_row("ltrim", "s>s", "(text)",
             [](In in) { return strip_ends(in.text(0), white_space_units, true, false); }),
      by_row("rtrim", "s>s", "(text)",
             [](In in) { return strip_ends(in.text(0), white_space_units, false, true); }),
      by_row("reverse", "s>s", "(text)", reverse_text),
      by_row("concat", "ss|s>s", "(a, b[, separator])",
             [](In in) { return join_texts(in.text(0), in.text_or(2, ""), in.text(1)); }),
      by_row("concat_ws", "sss>s", "(separator, a, b)",
             [](In in) { return join_texts(in.text(1), in.text(0), in.text(2)); }),
      by_row("substr", "si|i>s", "(text, start[, end]) From 0, without the end; -1 is no end.",
             substr_from_zero),
      by_row("substring", "si|i>s", "(text, start[, length]) From 1.", substring_from_one),
      by_row(
          "leftSubStr", "si>s", "(text, length)",
          [](In in) { return cut_text(in.text(0), 0, std::max<std::int64_t>(in.integer(1), 0)); },
          "left"),
      by_row(
          "rightSubStr", "si>s", "(text, length)",
          [](In in) {
            return cut_text(in.text(0), -in.integer(1), in.integer(1) > 0 ? past_any_text : 0);
          },
          "right"),
      by_row("replace", "sss>s", "(text, old, new)",
             [](In in) { return replace_text(in.text(0), in.text(1), in.text(2)); }),
      by_row("remove", "ss>s", "(text, part)",
             [](In in) { return replace_text(in.text(0), in.text(1), ""); }),
      by_row("strpos", "ss|i>i", "(text, part[, occurrence]) From 0, or -1.", find_occurrence),
      by_row("strrpos", "ss>i", "(text, part) The last, from 0, or -1.", find_last),
      by_row("startsWith", "ss>b", "(text, part)",
             [](In in) -> Cell { return Value::boolean(in.text(0).starts_with(in.text(1))); }),
      by_row("endsWith", "ss>b", "(text, part)",
             [](In in) -> Cell { return Value::boolean(in.text(0).ends_with(in.text(1))); }),
      by_row("contains", "ss>b", "(text, part)",
             [](In in) -> Cell {
               return Value::boolean(find_bytes(in.text(0), in.text(1)) != std::string::npos);
             }),
      by_row("lpad", "sis>s", "(text, length, pad) It never shortens.",
             [](In in) { return pad_text(in, true); }),
      by_row("rpad", "sis>s", "(text, length, pad) It never shortens.",
             [](In in) { return pad_text(in, false); }),
      by_row("repeat", "si>s", "(text, times)", repeat_text),
      by_row(
          "split", "ss>S", "(text, separator) Empty parts are left out, except the last.",
          [](In in) -> Cell {
            return Value::array(Type::string_array, split_text(in.text(0), in.text(1)));
          },
          "stringToArray"),
      by_row("splitPart", "ssi>s",
             "(text, separator, index) From 0, or from -1 at the end; else `'null'`.", split_part),
      by_row("codepoint", "s>i", "(text)", first_code_point_of),
      by_row("chr", "i>s", "(code)", character_of),
      by_row("strcmp", "ss>i", "(a, b)", text_distance),
      by_row("toUtf8", "s>y", "(text)", [](In in) -> Cell { return in.value(0); }),
      by_row("fromUtf8", "y>s", "(bytes)", [](In in) { return units_cell(to_utf16(in.text(0))); }),
      by_row("toBase64", "y>s", "(bytes)",
             [](In in) { return text_cell(absl::Base64Escape(to_absl(in.text(0)))); }),
      by_row("fromBase64", "s>y", "(text)", decode_base64),
      by_row("bytesToHex", "y>s", "(bytes)", [](In in) { return text_cell(to_hex(in.text(0))); }),
      by_row("hexToBytes", "s>y", "(text)",
             [](In in) { return parse_value(Type::bytes, in.text(0)); }),
  };
  return functions;
}

}  // namespace cuvee
