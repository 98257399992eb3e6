#include <gmock/gmock.h>

#include "both_worlds.h"
#include "broker/http/http_client.h"
#include "broker/http/http_router.h"
#include "broker/http/http_wire.h"
#include "tests/support/property.h"

namespace cuvee {
namespace {

class Http : public BothWorlds {
 protected:
  Http() {
    router.add("GET", "/tables/{table}", [](const HttpRequest& request) {
      return text_response(200, request.path_value("table") + request.parameter("q").value_or(""));
    });
    router.add("GET", "/tables/all",
               [](const HttpRequest&) { return text_response(200, "every"); });
    router.add("POST", "/upload", [](const HttpRequest& request) {
      const auto content = uploaded_content(request);
      return content ? text_response(200, std::string(*content))
                     : text_response(400, content.error().message);
    });
    router.add("GET", "/wait/{ms}", HttpHandler([this](const HttpRequest& request) {
                 return wait(std::chrono::milliseconds(std::stoi(request.path_value("ms"))));
               }));
    EXPECT_TRUE(server.listen({"127.0.0.1", 0}));
  }

  Task<HttpResponse> wait(Duration duration) {
    waiting = true;
    cancelled = !co_await client.sleep(duration);
    co_return text_response(200, "waited");
  }
  static std::string describe(const Result<HttpResponse>& response) {
    return response ? std::to_string(response->status) + " " + response->body
                    : response.error().message;
  }
  std::string call(HttpRequest request) {
    return describe(bed.run(http_call(client, server.address(), std::move(request), never)));
  }
  StreamPtr send(std::string bytes) {
    StreamPtr stream = *bed.run(client.connect(server.address(), never));
    stream->write(std::move(bytes));
    return stream;
  }
  std::string next_response(Stream& stream) {
    return describe(bed.run(read_http_response(stream, false, 1000, client.now() + 5s)));
  }

  bool waiting = false;
  bool cancelled = false;
  HttpRouter router;
  HttpServer server{
      client, router.handler(), {.bodies = {500, {"/file"}, 900}, .cancel_on_hang_up = true}};
};

INSTANTIATE_TEST_SUITE_P(Worlds, Http, testing::Values("simulated", "live"));

TEST_P(Http, RoutesByMethodAndPathWithLiteralsFirst) {
  EXPECT_EQ(call({.target = "/tables/a%2Fb?x=1&q=+c%26"}), "200 a/b c&");
  EXPECT_EQ(call({.target = "/tables/all"}), "200 every");
  EXPECT_EQ(call({.method = "HEAD", .target = "/tables/all"}), "200 ");
  EXPECT_EQ(call({.target = "/nowhere"}), R"(404 {"code":404,"error":"HTTP 404 Not Found"})");
  EXPECT_THAT(call({.target = "/upload"}), testing::StartsWith("405"));
  EXPECT_THAT(call({.target = "/wait/not-a-number"}), testing::StartsWith("500"));
}

TEST_P(Http, ServesPipelinedAndChunkedRequestsOnOneConnection) {
  const StreamPtr stream = send(
      "GET /tables/a HTTP/1.1\r\n\r\n"
      "POST /upload HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n"
      "POST /upload HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
  EXPECT_EQ(next_response(*stream), "200 a");
  EXPECT_EQ(next_response(*stream), "200 abc");
  EXPECT_EQ(next_response(*stream), "100 ");
  stream->write("ok");
  EXPECT_EQ(next_response(*stream), "200 ok");
}

TEST_P(Http, BadOrOversizedRequestsAreToldWhy) {
  EXPECT_THAT(next_response(*send("not http\r\n\r\n")), testing::StartsWith("400 malformed HTTP"));
  EXPECT_EQ(next_response(*send("POST /upload HTTP/1.1\r\nContent-Length: 501\r\n\r\n")),
            "413 the HTTP body is over the limit of 500 bytes");
  EXPECT_EQ(call({.method = "POST",
                  .target = "/upload",
                  .headers = {{"Content-Type", "multipart/form-data; boundary=\"b\""}},
                  .body = "--b\r\n\r\ncut short"}),
            "400 the multipart body has no complete part");
}

TEST_P(Http, OnlyAnUploadMayBeLarger) {
  EXPECT_THAT(call({"POST", "/file?a=b", {}, std::string(900, 'x')}), testing::StartsWith("404"));
  EXPECT_EQ(call({"POST", "/file", {}, std::string(901, 'x')}),
            "413 the HTTP body is over the limit of 900 bytes");
}

TEST_P(Http, AHeadIsBoundedInSizeAndInHeaders) {
  EXPECT_EQ(call({.headers = HttpFields(200, {"a", "b"})}),
            "413 the HTTP head is over the limit of 200 headers");
  EXPECT_EQ(call({.headers = HttpFields(100, {"a", std::string(11'000, 'b')})}),
            "413 the HTTP head is over the limit of 1048576 bytes");
}

TEST_P(Http, AHeaderCannotAddAnother) {
  EXPECT_EQ(call({.target = "/tables/a", .headers = {{"Database", "a\r\nOther: b"}}}),
            "the header 'Database' holds a character that HTTP forbids");
}

TEST_P(Http, AHangUpCancelsTheHandler) {
  StreamPtr stream = send("GET /wait/1000000 HTTP/1.1\r\n\r\n");
  ASSERT_TRUE(bed.run_until([&] { return waiting; }, 5s));
  stream.reset();
  EXPECT_TRUE(bed.run_until([&] { return cancelled; }, 5s));
  // A request that still counted as running would hold the drain until its deadline.
  const Instant deadline = client.now() + 5s;
  bed.run(server.drain(deadline));
  EXPECT_LT(client.now(), deadline);
}

TEST_P(Http, ADrainAnswersRunningRequestsAndRefusesNewOnes) {
  const StreamPtr stream = send("GET /wait/50 HTTP/1.1\r\n\r\n");
  ASSERT_TRUE(bed.run_until([&] { return waiting; }, 5s));
  bed.run(server.drain(never));
  EXPECT_EQ(next_response(*stream), "200 waited");
  EXPECT_FALSE(cancelled);
  EXPECT_THAT(call({}), testing::StartsWith("Connection refused"));
}

TEST_P(Http, AnyBytesMakeTheRoundTripInAPathAParameterAndAnUpload) {
  set_links({.split_percent = 100});
  check_property([this](const std::string& name, const std::string& text) {
    RC_ASSERT(call({.target = "/tables/_" + url_encode(name) + "?q=" + url_encode(text)}) ==
              "200 _" + name + text);
    HttpRequest upload{.method = "POST", .target = "/upload"};
    attach_upload(upload, text);
    RC_ASSERT(call(upload) == "200 " + text);
  });
}

}  // namespace
}  // namespace cuvee
