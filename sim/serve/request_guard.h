#pragma once

#include <optional>
#include <string_view>

#include "broker/http/http.h"

namespace cuvee::sim {

struct HttpRefusal {
  int status;
  std::string_view reason;
};

/// Refuses the requests that a web page could make a browser send: a request that states its
/// origin, a request for a host name that DNS rebinding may have pointed at this machine, and a
/// POST that a form could make. `own_name` is the one host name allowed beside localhost. A page
/// that the user has allowed is held only to the rule on host names.
[[nodiscard]] std::optional<HttpRefusal> refuse_web_pages(const HttpRequest& request,
                                                          std::string_view own_name,
                                                          bool is_allowed_page);

}  // namespace cuvee::sim
