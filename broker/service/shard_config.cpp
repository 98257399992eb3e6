#include "broker/service/config_parts.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>

#include "broker/base/text.h"

namespace cuvee {
namespace {

constexpr std::string_view shard_lists_prefix = "cuvee.remote_servers.";
constexpr std::string_view macros_prefix = "cuvee.macros.";

/// The part of the key that follows the prefix, as it was spelled.
std::optional<std::string> name_after(const std::string& key, std::string_view prefix) {
  if (!PropertyReader::relax(key).starts_with(PropertyReader::relax(prefix))) {
    return std::nullopt;
  }
  return key.substr(key.find('.', key.find('.') + 1) + 1);
}

/// No error quotes the value, which may be a password.
Status check_list_name(const std::string& key, const std::string& name) {
  const std::string last = PropertyReader::relax(name.substr(name.rfind('.') + 1));
  if (last == "user" || last == "password" || last == "secure" || last == "compression") {
    return invalid(
        fmt::format("{} asks for '{}', which the query port of a Pinot server lacks", key, last));
  }
  const auto is_plain = [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '_' || letter == '-';
  };
  if (name.empty() || !std::ranges::all_of(name, is_plain)) {
    return invalid(
        fmt::format("{} must end in a name of letters, digits, - and _. A list has no settings: "
                    "hosts and ports come from each cluster's ZooKeeper",
                    key));
  }
  return {};
}

Result<std::vector<Shard>> read_shards(PropertyReader& reader, const std::string& key) {
  std::vector<Shard> shards;
  for (const std::string& item : reader.list(key)) {
    const std::size_t colon = item.rfind(':');
    Shard shard{std::string(trim(std::string_view(item).substr(0, colon)))};
    if (colon != std::string::npos &&
        (!absl::SimpleAtoi(item.substr(colon + 1), &shard.weight) || shard.weight < 1)) {
      return invalid(fmt::format("{}: the weight in '{}' must be a whole number from 1 to {}", key,
                                 item, INT32_MAX));
    }
    if (std::ranges::count(shards, shard.cluster, &Shard::cluster) > 0) {
      return invalid(
          fmt::format("{} names '{}' twice: its rows would count twice", key, shard.cluster));
    }
    shards.push_back(std::move(shard));
  }
  if (shards.empty()) {
    return invalid(fmt::format("{} must list at least one cluster, as in east,west:2", key));
  }
  return shards;
}

}  // namespace

Status read_shard_lists(PropertyReader& reader, BrokerConfig& config) {
  config.shards.lists["default"] = {{config.local.name}};
  for (const auto& [key, value] : config.properties) {
    if (const std::optional<std::string> name = name_after(key, shard_lists_prefix)) {
      CUVEE_TRY(check_list_name(key, *name));
      CUVEE_ASSIGN(config.shards.lists[*name], read_shards(reader, key));
    } else if (const std::optional<std::string> macro = name_after(key, macros_prefix)) {
      config.shards.macros[*macro] = reader.text(key).value_or("");
    }
  }
  // Without remotes of its own, the broker may yet find some in its cluster's config.
  return config.remotes.empty() ? Status() : check_shards_are_followed(config);
}

Status check_shards_are_followed(const BrokerConfig& config) {
  for (const auto& [name, shards] : config.shards.lists) {
    for (const Shard& shard : shards) {
      if (shard.cluster != config.local.name &&
          std::ranges::count(config.remotes, shard.cluster, &ClusterAddress::name) == 0) {
        return invalid(fmt::format(
            "{}{} names '{}', which is neither the local cluster '{}' nor a remote that this "
            "broker follows (pinot.remote.cluster.names)",
            shard_lists_prefix, name, shard.cluster, config.local.name));
      }
    }
  }
  return {};
}

}  // namespace cuvee
