#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "broker/base/result.h"

namespace cuvee {

/// Names and values, in the order given.
using HttpFields = std::vector<std::pair<std::string, std::string>>;

struct HttpRequest {
  std::string method = "GET";
  std::string target = "/";  ///< Path and query, percent-encoded as on the wire.
  HttpFields headers;
  std::string body;

  /// Filled in on arrival; see Stream::peer().
  std::string peer;
  /// Filled in by HttpRouter: the decoded `{name}` parts of the route.
  HttpFields path_values;

  /// The target without its query, still percent-encoded.
  [[nodiscard]] std::string_view path() const;
  /// The value of the first header with that name, in any case.
  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const;
  /// The first query parameter of that name, decoded.
  [[nodiscard]] std::optional<std::string> parameter(std::string_view name) const;
  /// The value of the route's part `{name}`, which the route must have.
  [[nodiscard]] const std::string& path_value(std::string_view name) const;
};

struct HttpResponse {
  int status = 200;
  HttpFields headers;  ///< Content-Length is added when it is sent.
  std::string body;

  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const;
};

[[nodiscard]] HttpResponse text_response(int status, std::string text);
[[nodiscard]] HttpResponse json_response(int status, std::string json_text);

/// Makes any text safe as one part of a path, or as a parameter's name or value.
[[nodiscard]] std::string url_encode(std::string_view text);
/// Decodes percent escapes. A `%` that begins no escape stands for itself.
[[nodiscard]] std::string url_decode(std::string_view text);

/// The content of the first part of a multipart body, or else the body itself.
[[nodiscard]] Result<std::string_view> uploaded_content(const HttpRequest& request);
/// Makes `content` the request's one form part, as `curl -F file=@...` does.
void attach_upload(HttpRequest& request, std::string_view content);

}  // namespace cuvee
