#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/helix/record.h"
#include "broker/helix/table_name.h"
#include "broker/runtime/address.h"

namespace cuvee {

enum class InstanceType { controller, broker, server, minion };

/// Tells the type by the id's prefix. An id with no known prefix is a server's.
[[nodiscard]] InstanceType instance_type_of(std::string_view id);
/// Makes an id such as "Server_west-server1_8098".
[[nodiscard]] std::string instance_id(InstanceType type, const Address& address);

/// These make a tenant's tags, such as "DefaultTenant_BROKER" and "DefaultTenant_OFFLINE".
[[nodiscard]] std::string broker_tag(std::string_view tenant);
[[nodiscard]] std::string server_tag(std::string_view tenant, TableType type);

/// The simple field that gives an instance a name for error messages, in place of its host. Fake
/// servers on real sockets need one, since they all have the same host.
inline constexpr const char* instance_label_key = "cuvee.label";

/// Helix's record of a controller, broker, server or minion: its address, its tags, and whether it
/// may be used. It stays in ZooKeeper while the instance is down.
struct InstanceConfig {
  std::string id;
  Address address;  ///< Where the instance takes queries.
  std::optional<std::uint16_t> admin_port;
  bool enabled = true;
  bool shutdown_in_progress = false;
  bool queries_disabled = false;
  std::vector<std::string> tags;
  /// The remaining fields, kept so that a rewrite loses nothing.
  Record rest;

  /// Makes a config with the conventional id and the tags of `tenant`.
  [[nodiscard]] static InstanceConfig create(InstanceType type, const Address& address,
                                             std::string_view tenant = default_tenant);
  [[nodiscard]] bool has_tag(std::string_view tag) const;
  [[nodiscard]] bool is_routable() const {
    return enabled && !shutdown_in_progress && !queries_disabled;
  }
  /// The name for messages: the instance's label, or else the host that it is dialled at.
  [[nodiscard]] std::string host_name() const;
  /// Where a server takes requests to cancel queries.
  [[nodiscard]] Address admin_address() const { return {address.host, admin_port.value_or(8097)}; }

  [[nodiscard]] static Result<InstanceConfig> from_record(Record record);
  [[nodiscard]] Record to_record() const;
  bool operator==(const InstanceConfig&) const = default;
};

/// The ephemeral record that shows that an instance has a ZooKeeper session.
struct LiveInstance {
  std::string id;
  std::string session;  ///< See session_name().
  std::string process;  ///< "pid@host", for people to read.

  [[nodiscard]] static Result<LiveInstance> from_record(const Record& record);
  [[nodiscard]] Record to_record() const;
  bool operator==(const LiveInstance&) const = default;
};

/// A ZooKeeper session id as Helix writes it: lower-case hex, not padded.
[[nodiscard]] std::string session_name(std::int64_t session_id);

}  // namespace cuvee
