#include "broker/protocol/http_client.h"

#include "broker/protocol/http_wire.h"

namespace cuvee {

Task<Result<HttpResponse>> http_call(Runtime& runtime, Address address, HttpRequest request,
                                     Instant deadline, std::size_t response_size_max) {
  CUVEE_CO_ASSIGN(std::string bytes, encode_http_request(request, address));
  CUVEE_CO_ASSIGN(const StreamPtr stream, co_await runtime.connect(address, deadline));
  stream->write(std::move(bytes));
  co_return co_await read_http_response(*stream, request.method == "HEAD", response_size_max,
                                        deadline);
}

}  // namespace cuvee
