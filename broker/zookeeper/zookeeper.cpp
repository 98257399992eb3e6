#include "broker/zookeeper/zookeeper.h"

#include <fmt/format.h>

#include <algorithm>

#include "broker/base/containers.h"

namespace cuvee {

std::string to_string(ZkCode code) {
  switch (code) {
    case ZkCode::ok:
      return "ok";
    case ZkCode::system_error:
      return "system error";
    case ZkCode::not_tried:
      return "not tried";
    case ZkCode::connection_loss:
      return "connection lost";
    case ZkCode::marshalling_error:
      return "malformed message";
    case ZkCode::unimplemented:
      return "not implemented";
    case ZkCode::timed_out:
      return "timed out";
    case ZkCode::bad_arguments:
      return "bad arguments";
    case ZkCode::no_node:
      return "no such node";
    case ZkCode::no_auth:
      return "not authorised";
    case ZkCode::bad_version:
      return "version conflict";
    case ZkCode::no_children_for_ephemerals:
      return "an ephemeral node cannot have children";
    case ZkCode::node_exists:
      return "node exists";
    case ZkCode::not_empty:
      return "node has children";
    case ZkCode::session_expired:
      return "session expired";
    case ZkCode::cancelled:
      return "cancelled";
  }
  return fmt::format("ZooKeeper error {}", static_cast<std::int32_t>(code));
}

bool is_from_server(ZkCode code) {
  // From -1 to -99 are the faults of a system or a client, and below that a server's verdicts.
  return code == ZkCode::ok ||
         (code <= ZkCode::no_node && code != ZkCode::session_expired && code != ZkCode::cancelled);
}

Result<ZkAddress> parse_zookeeper_address(std::string_view text) {
  const auto refuse = [text](std::string_view reason) {
    return invalid(fmt::format("'{}' is not a ZooKeeper address: {}", text, reason));
  };
  const std::size_t slash = std::min(text.find('/'), text.size());
  ZkAddress address;
  if (const std::string_view chroot = text.substr(slash); chroot.size() > 1) {
    if (!is_znode_path(chroot)) {
      return refuse(fmt::format("'{}' is not a path", chroot));
    }
    address.chroot = chroot;
  }
  for (std::size_t start = 0; start <= slash;) {
    const std::size_t end = std::min(text.find(',', start), slash);
    std::string server(text.substr(start, end - start));
    server.erase(0, server.find_first_not_of(' '));
    server.erase(server.find_last_not_of(' ') + 1);
    if (server.empty()) {
      return refuse("a host is missing");
    }
    const bool has_port = server.find(':') != std::string::npos && !server.ends_with(']');
    const Result<Address> parsed = parse_address(has_port ? server : server + ":2181");
    if (!parsed) {
      return refuse(parsed.error().message);
    }
    address.servers.push_back(*parsed);
    start = end + 1;
  }
  return address;
}

std::string to_string(const ZkAddress& address) {
  const auto text_of = [](const Address& server) { return to_string(server); };
  return fmt::format("{}{}", fmt::join(transformed(address.servers, text_of), ","), address.chroot);
}

bool is_znode_path(std::string_view path, bool sequential) {
  if (sequential) {
    return is_znode_path(std::string(path) + "0");
  }
  const auto is_control = [](unsigned char byte) { return byte < 0x20 || byte == 0x7f; };
  if (!path.starts_with('/') || std::ranges::any_of(path, is_control)) {
    return false;
  }
  for (std::size_t start = 1; path.size() > 1 && start <= path.size();) {
    const std::string_view part = path.substr(start, path.find('/', start) - start);
    if (part.empty() || part == "." || part == "..") {
      return false;
    }
    start += part.size() + 1;
  }
  return true;
}

bool has_valid_paths(const ZkRequest& request) {
  if (request.op == ZkOp::multi) {
    return std::ranges::all_of(request.steps, has_valid_paths);
  }
  return is_znode_path(request.path, request.sequential);
}

std::string znode_child(std::string_view parent, std::string_view name) {
  return std::string(parent == "/" ? "" : parent).append("/").append(name);
}

std::string_view znode_parent(std::string_view path) {
  return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
}

std::string_view znode_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace cuvee
