#include "broker/http/http_client.h"

#include "broker/http/http_wire.h"

namespace cuvee {

Task<Result<HttpResponse>> http_call(Runtime& runtime, Address address, HttpRequest request,
                                     Instant deadline, std::size_t response_size_max) {
  CUVEE_CO_ASSIGN(std::string head, encode_http_head(request, address));
  CUVEE_CO_ASSIGN(const StreamPtr stream, co_await runtime.connect(address, deadline));
  write_http_message(*stream, std::move(head), std::move(request.body));
  co_return co_await read_http_response(*stream, request.method == "HEAD", response_size_max,
                                        deadline);
}

}  // namespace cuvee
