#include "tools/commands/remote.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include "broker/base/file.h"
#include "broker/base/text.h"
#include "broker/http/http_client.h"
#include "broker/live/live_world.h"
#include "sim/format/references.h"
#include "sim/report/terminal.h"
#include "sim/serve/control_server.h"
#include "tools/commands/text_table.h"
#include "tools/host/process.h"

namespace cuvee::tools {
namespace {

/// This is longer than any step of these commands takes to fail by itself.
constexpr Duration control_timeout = 10min;

struct ControlError {
  int exit_status;
  std::string message;
};

using ControlReply = Result<Json, ControlError>;

Result<Address> control_address(std::string_view url) {
  constexpr std::string_view scheme = "http://";
  url.remove_prefix(url.starts_with(scheme) ? scheme.size() : 0);
  url.remove_suffix(url.ends_with('/') ? 1 : 0);
  return parse_address(url);
}

ControlReply call_control(HttpRequest request) {
  const std::string url =
      environment_variable("CUVEE_CONTROL_URL")
          .value_or("http://" + to_string(Address{loopback, sim::usual_control_port}));
  const Result<Address> address = control_address(url);
  if (!address) {
    return ControlError{exit_bad_use, "CUVEE_CONTROL_URL: " + address.error().message};
  }
  LiveWorld world;
  sim::Testbed testbed(world, 0);
  const Result<HttpResponse> reply = testbed.run(
      http_call(testbed.client(), *address, std::move(request), world.now() + control_timeout));
  Result<Json> body = reply ? parse_json(reply->body) : reply.error();
  if (!body || !body->is_object()) {
    return ControlError{exit_bad_use,
                        fmt::format("no `cuvee up` answers at {} ({}); start one, or set "
                                    "CUVEE_CONTROL_URL",
                                    url, reply ? "something else does" : reply.error().message)};
  }
  if (reply->status != 200) {
    return ControlError{reply->status == 400 ? exit_bad_use : exit_failed,
                        body->value("error", reply->body)};
  }
  return *std::move(body);
}

ControlReply post_to_control(std::string target, const Json& body) {
  return call_control(
      {"POST", std::move(target), {{"Content-Type", "application/json"}}, dump_json(body)});
}

int report_control(const ControlReply& reply, const Console& console) {
  if (reply) {
    return exit_passed;
  }
  std::ignore = console.refuse(reply.error().message);
  return reply.error().exit_status;
}

/// A number stays as the broker wrote it, so that a DOUBLE shows as one.
std::string text_as_sent(const Json& cell) {
  return cell.is_string() ? cell.get<std::string>() : dump_json(cell);
}

std::vector<std::string> texts_of_cells(const Json& cells) {
  std::vector<std::string> texts(cells.size());
  std::transform(cells.begin(), cells.end(), texts.begin(), text_as_sent);
  return texts;
}

int print_answer(Json response, bool as_json, const Console& console) {
  if (as_json) {
    console.out << dump_json(response, 2) << '\n';
  } else if (Json& table = response["resultTable"]; table.is_object()) {
    TextRows rows;
    for (const Json& row : table["rows"]) {
      rows.push_back(texts_of_cells(row));
    }
    console.out << text_table(texts_of_cells(table["dataSchema"]["columnNames"]), std::move(rows));
  }
  console.out << std::flush;
  for (Json& error : response["exceptions"]) {
    console.errors << fmt::format("error {}: {}\n", dump_json(error["errorCode"]),
                                  sim::visible(text_as_sent(error["message"])));
  }
  const bool is_short = response["partialResult"] == true;
  if (is_short && response["exceptions"].empty()) {
    console.errors << "The answer is partial: a limit was reached.\n";
  }
  return is_short || !response["exceptions"].empty() ? exit_failed : exit_passed;
}

/// Fails if the node gave anything but an answer of Pinot's.
ControlReply answer_in(Json step) {
  if (!step.contains("status")) {
    return ControlError{exit_failed, "the node gave no reply; `cuvee status` shows the faults"};
  }
  if (!step["response"].contains("exceptions")) {
    return ControlError{exit_failed, fmt::format("the reply is not an answer: HTTP {} {}",
                                                 dump_json(step["status"]),
                                                 sim::visible(text_as_sent(step["response"])))};
  }
  return std::move(step["response"]);
}

}  // namespace

int fault_command(const RemoteArguments& arguments, const Console& console) {
  const std::string text = fmt::to_string(fmt::join(arguments.words, " "));
  return report_control(post_to_control("/steps", {{"fault", text}}), console);
}

int status_command(const RemoteArguments& arguments, const Console& console) {
  ControlReply status = call_control({.target = "/status"});
  if (status && arguments.json) {
    console.out << dump_json(*status, 2) << '\n';
  } else if (status) {
    TextRows nodes;
    for (Json& node : (*status)["nodes"]) {
      nodes.push_back(texts_of_cells({node["name"], node["state"], node["address"]}));
    }
    const std::vector<std::string> faults = texts_of_cells((*status)["faults"]);
    console.out << text_table({"node", "state", "address"}, std::move(nodes))
                << (faults.empty() ? "\nNo faults.\n"
                                   : fmt::format("\nFaults:\n  {}\n", fmt::join(faults, "\n  ")));
  }
  return report_control(status, console);
}

int query_command(const RemoteArguments& arguments, const Console& console) {
  Json step = {{"query", sim::escape_references(arguments.sql)}, {"errors", "any"}};
  for (const auto& [key, value] :
       {std::pair("at", arguments.at), {"database", arguments.database}}) {
    if (!value.empty()) {
      step[key] = sim::escape_references(value);
    }
  }
  for (const std::string& option : arguments.options) {
    const std::size_t equals = option.find('=');
    if (equals == std::string::npos) {
      return console.refuse(fmt::format("--option takes KEY=VALUE, not '{}'", option));
    }
    step["options"][option.substr(0, equals)] = sim::escape_references(option.substr(equals + 1));
  }
  for (const std::string& header : arguments.headers) {
    const std::size_t colon = header.find(':');
    if (colon == std::string::npos) {
      return console.refuse("--header takes 'NAME: VALUE'");
    }
    step["headers"][header.substr(0, colon)] =
        sim::escape_references(trim(header.substr(colon + 1)));
  }
  if (!arguments.user.empty()) {
    if (arguments.user.find(':') == std::string::npos) {
      return console.refuse("--user takes NAME:PASSWORD");
    }
    step["headers"]["Authorization"] = "Basic " + absl::Base64Escape(arguments.user);
  }
  ControlReply reply = post_to_control("/steps", step);
  ControlReply answer = reply ? answer_in(std::move((*reply)["steps"][0])) : reply;
  return answer ? print_answer(*std::move(answer), arguments.json, console)
                : report_control(answer, console);
}

int load_command(const RemoteArguments& arguments, const Console& console) {
  Result<std::string> content = read_whole_file(arguments.file, HttpBodyLimits().upload_size_max);
  if (!content) {
    return console.refuse(content.error().message);
  }
  std::string target = fmt::format("/load?table={}&name={}", url_encode(arguments.table),
                                   url_encode(arguments.file));
  if (!arguments.segment.empty()) {
    target += "&segment=" + url_encode(arguments.segment);
  }
  const HttpFields headers = {{"Content-Type", "application/octet-stream"}};
  ControlReply reply = call_control({"POST", std::move(target), headers, std::move(*content)});
  if (reply) {
    const Json& rows = (*reply)["steps"][0]["rows"];
    console.out << fmt::format("Loaded {} row{}.\n", dump_json(rows), rows == 1 ? "" : "s");
  }
  return report_control(reply, console);
}

int reset_command(const RemoteArguments& /*arguments*/, const Console& console) {
  return report_control(post_to_control("/reset", Json::object()), console);
}

}  // namespace cuvee::tools
