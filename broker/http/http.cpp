#include "broker/http/http.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <fmt/core.h>

#include <algorithm>

#include "broker/base/random.h"
#include "broker/base/text.h"

namespace cuvee {
namespace {

std::optional<std::string_view> find_http_header(const HttpFields& headers, std::string_view name) {
  for (const auto& [key, value] : headers) {
    if (equals_ignoring_case(key, name)) {
      return value;
    }
  }
  return std::nullopt;
}

/// Removes and gives the text before the first `separator`, or all of it.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

std::string decode_parameter(std::string_view encoded) {
  std::string text(encoded);
  std::ranges::replace(text, '+', ' ');
  return url_decode(text);
}

}  // namespace

std::string_view HttpRequest::path() const {
  return std::string_view(target).substr(0, target.find('?'));
}

std::optional<std::string_view> HttpRequest::header(std::string_view name) const {
  return find_http_header(headers, name);
}

std::optional<std::string> HttpRequest::parameter(std::string_view name) const {
  std::string_view query = target;
  take_until(query, '?');
  while (!query.empty()) {
    std::string_view pair = take_until(query, '&');
    if (decode_parameter(take_until(pair, '=')) == name) {
      return decode_parameter(pair);
    }
  }
  return std::nullopt;
}

const std::string& HttpRequest::path_value(std::string_view name) const {
  const auto found = std::ranges::find(path_values, name, &HttpFields::value_type::first);
  CUVEE_ASSERT(found != path_values.end(), "a handler asks only for the values in its route");
  return found->second;
}

std::optional<std::string_view> HttpResponse::header(std::string_view name) const {
  return find_http_header(headers, name);
}

HttpResponse text_response(int status, std::string text) {
  return {status, {{"Content-Type", "text/plain; charset=utf-8"}}, std::move(text)};
}

HttpResponse json_response(int status, std::string json_text) {
  return {status, {{"Content-Type", "application/json"}}, std::move(json_text)};
}

std::string url_encode(std::string_view text) {
  std::string encoded;
  for (const char byte : text) {
    if (absl::ascii_isalnum(byte) || byte == '-' || byte == '.' || byte == '_' || byte == '~') {
      encoded += byte;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return encoded;
}

std::string url_decode(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%' && at + 2 < text.size() && absl::ascii_isxdigit(text[at + 1]) &&
        absl::ascii_isxdigit(text[at + 2])) {
      decoded += absl::HexStringToBytes({&text[at + 1], 2});
      at += 2;
    } else {
      decoded += text[at];
    }
  }
  return decoded;
}

Result<std::string_view> uploaded_content(const HttpRequest& request) {
  const std::string type(request.header("Content-Type").value_or(""));
  const std::string_view body = request.body;
  if (!absl::StartsWithIgnoreCase(type, "multipart/")) {
    return body;
  }
  constexpr std::string_view key = "boundary=";
  const std::size_t key_at = absl::AsciiStrToLower(type).find(key);
  if (key_at == std::string::npos) {
    return invalid("the multipart Content-Type names no boundary");
  }
  std::string_view rest = std::string_view(type).substr(key_at + key.size());
  const bool quoted = rest.starts_with('"');
  rest.remove_prefix(quoted ? 1 : 0);
  const std::string delimiter = fmt::format("\r\n--{}", take_until(rest, quoted ? '"' : ';'));

  constexpr std::string_view blank_line = "\r\n\r\n";
  const std::size_t head_end = body.find(blank_line, body.find(delimiter.substr(2)));
  const std::size_t end = body.find(delimiter, head_end);
  if (end == std::string_view::npos) {
    return invalid("the multipart body has no complete part");
  }
  const std::size_t start = std::min(end, head_end + blank_line.size());
  return body.substr(start, end - start);
}

void attach_upload(HttpRequest& request, std::string_view content) {
  // The boundary must not occur in the content, and content does not hold its own hash.
  const std::string boundary = fmt::format("cuvee-{:016x}", stable_hash(content));
  request.headers.emplace_back("Content-Type", "multipart/form-data; boundary=" + boundary);
  request.body =
      absl::StrCat("--", boundary,
                   "\r\nContent-Disposition: form-data; name=\"file\"; filename=\"upload\"\r\n\r\n",
                   to_absl(content), "\r\n--", boundary, "--\r\n");
}

}  // namespace cuvee
