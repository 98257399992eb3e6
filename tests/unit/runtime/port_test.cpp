#include <gmock/gmock.h>

#include "both_worlds.h"
#include "broker/http/http_server.h"

namespace cuvee {
namespace {

/// An HTTP port with small limits, and clients that try to take more than their share of it.
class Crowd : public BothWorlds {
 protected:
  void open(PortLimits limits) {
    server.emplace(client, std::bind_front(&Crowd::answer, this),
                   HttpServerSettings{.port = limits});
    ASSERT_TRUE(server->listen({"127.0.0.1", 0}));
  }

  Task<HttpResponse> answer(HttpRequest request) {
    if (request.target == "/slow") {
      std::ignore = co_await released.wait();
    }
    co_return text_response(200,
                            request.target == "/large" ? std::string(30 << 20, 'x') : "served");
  }

  StreamPtr arrive(std::string bytes = {}) {
    StreamPtr stream = *bed.run(client.connect(server->address(), never));
    stream->write(std::move(bytes));
    bed.run(client.sleep(30ms));
    return stream;
  }
  StreamPtr begin_upload(std::size_t sent) {
    return arrive("POST / HTTP/1.1\r\nContent-Length: 5000\r\n\r\n" + std::string(sent, 'x'));
  }
  std::string response_on(Stream& stream) {
    const auto response = bed.run(read_http_response(stream, false, 32 << 20, client.now() + 20s));
    return response ? std::to_string(response->status) + " " + response->body.substr(0, 100)
                    : response.error().message;
  }
  std::string finish(Stream& stream, std::string rest) {
    stream.write(std::move(rest));
    return response_on(stream);
  }

  const std::string get = "GET / HTTP/1.1\r\n\r\n";
  const std::string get_slowly = "GET /slow HTTP/1.1\r\n\r\n";
  Signal released;
  std::optional<HttpServer> server;
};

INSTANTIATE_TEST_SUITE_P(Worlds, Crowd, testing::Values("simulated", "live"));

TEST_P(Crowd, ANewcomerTakesThePlaceOfWhoHasKeptThePortWaitingLongest) {
  open({.connections_max = 3});
  const StreamPtr waiting = arrive(get_slowly);
  const StreamPtr active = arrive();
  const StreamPtr silent = arrive();
  EXPECT_EQ(finish(*active, get), "200 served");

  EXPECT_EQ(response_on(*arrive(get)), "200 served");
  EXPECT_EQ(response_on(*silent), "503 over the limit of 3 connections");
  EXPECT_EQ(finish(*active, get), "200 served");
  released.notify();
  EXPECT_EQ(response_on(*waiting), "200 served");
}

TEST_P(Crowd, ANewcomerIsRefusedIfAllOthersWaitForAnswers) {
  open({.connections_max = 1});
  const StreamPtr waiting = arrive(get_slowly);
  EXPECT_EQ(response_on(*arrive()), "503 over the limit of 1 connections");
  released.notify();
  EXPECT_EQ(response_on(*waiting), "200 served");
}

TEST_P(Crowd, TheOldestHoarderOfBytesIsDroppedAndNotAModestClient) {
  open({.connections_max = 10, .held_bytes_max = 10'000});
  const StreamPtr modest = begin_upload(100);
  const StreamPtr first = begin_upload(4000);
  const StreamPtr second = begin_upload(4000);
  const StreamPtr third = begin_upload(4000);
  EXPECT_THAT(response_on(*first), testing::StartsWith("503 over the limit of 10000 bytes"));
  EXPECT_EQ(finish(*third, std::string(1000, 'x')), "200 served");
  EXPECT_EQ(finish(*second, std::string(1000, 'x')), "200 served");
  EXPECT_EQ(finish(*modest, std::string(4900, 'x')), "200 served");
}

/// The simulated network takes all that is sent, however little its receiver reads.
class LiveCrowd : public Crowd {};
INSTANTIATE_TEST_SUITE_P(Worlds, LiveCrowd, testing::Values("live"));

TEST_P(LiveCrowd, AClientThatTakesNoReplyLosesItToTheNextOne) {
  open({.held_bytes_max = 1 << 20});
  const StreamPtr deaf = arrive("GET /large HTTP/1.1\r\n\r\n");
  EXPECT_THAT(response_on(*arrive("GET /large HTTP/1.1\r\n\r\n")), testing::StartsWith("200 xxx"));
  EXPECT_EQ(response_on(*deaf), "Connection reset");
}

TEST_P(Crowd, NeitherATrickleNorIdlenessLastsPastThePatience) {
  open({.message_timeout = 300ms});
  const StreamPtr idle = arrive();
  const StreamPtr trickling = arrive("GET /");
  for (int bytes = 0; bytes < 200 && trickling->input().empty(); ++bytes) {
    trickling->write("a");
    bed.run(client.sleep(50ms));
  }
  ASSERT_FALSE(trickling->input().empty());
  EXPECT_EQ(response_on(*trickling), "408 the request took over the limit of 300ms");
  EXPECT_EQ(response_on(*idle), "Connection closed");
}

}  // namespace
}  // namespace cuvee
