#include "broker/base/utf8.h"

#include <iconv.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace cuvee {

CodePoint first_code_point(std::string_view text) {
  std::size_t size = 0;
  UChar32 value = 0;
  U8_NEXT(text, size, text.size(), value);  // NOLINT(bugprone-inc-dec-in-conditions): in ICU.
  return value < 0 ? CodePoint() : CodePoint{static_cast<char32_t>(value), size};
}

void append_code_point(std::string& text, char32_t value) {
  std::size_t end = text.size();
  text.resize(end + U8_LENGTH(value));
  U8_APPEND_UNSAFE(text, end, value);
}

std::string_view utf8_prefix(std::string_view text, std::size_t units_max) {
  std::size_t end = 0;
  for (std::size_t units = 0; end < text.size();) {
    // Every data file passes through here. Skipping ASCII by words takes 4 ms for 60 MB, where
    // decoding it takes 70 ms, and the benchmark of `cuvee load` has no time to spare.
    if (std::uint64_t word = 0; std::min(text.size() - end, units_max - units) >= sizeof word) {
      std::memcpy(&word, text.data() + end, sizeof word);
      if ((word & 0x8080'8080'8080'8080) == 0) {  // All ASCII.
        end += sizeof word;
        units += sizeof word;
        continue;
      }
    }
    const std::size_t size = first_code_point(text.substr(end)).size;
    units += size == 4 ? 2 : 1;
    if (size == 0 || units > units_max) {
      break;
    }
    end += size;
  }
  return text.substr(0, end);
}

std::string to_utf8(std::string_view bytes, const char* encoding) {
  std::string text(bytes.size() * 2, '\xFF');
  char* in = const_cast<char*>(bytes.begin());
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", encoding);
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left + (in_left > 0 ? 1 : 0));
  return text;
}

std::string_view without_byte_order_mark(std::string_view bytes, std::string& room) {
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) {
    return bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  }
  room = to_utf8(bytes, "UTF-16");
  return room;
}

}  // namespace cuvee
