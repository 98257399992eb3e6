#pragma once

#include <optional>
#include <string_view>

#include "broker/protocol/http.h"

namespace cuvee::sim {

struct Refusal {
  int status;
  std::string_view reason;
};

/// Refuses what a web page could make a browser send: a request that says where it is from, one
/// for a name that a stranger may have pointed at this machine, and a POST that a form could make.
/// `own_name` is the one host name allowed beside localhost. A page that the user has allowed is
/// held to that rule alone.
[[nodiscard]] std::optional<Refusal> refuse_web_pages(const HttpRequest& request,
                                                      std::string_view own_name,
                                                      bool is_allowed_page);

}  // namespace cuvee::sim
