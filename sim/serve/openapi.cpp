#include "sim/serve/description.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/format/readers/fields.h"
#include "sim/serve/web_pages.h"

namespace cuvee::sim {
namespace {

constexpr const char* shared_description =
#include "embedded/shared.yaml.inc"
    ;
constexpr const char* broker_paths =
#include "embedded/broker.yaml.inc"
    ;
constexpr const char* controller_paths =
#include "embedded/controller.yaml.inc"
    ;
constexpr const char* either_paths =
#include "embedded/either.yaml.inc"
    ;
constexpr const char* control_paths =
#include "embedded/control.yaml.inc"
    ;

Json read_description(const char* text) {
  const Read<Yaml> yaml = parse_yaml(text, "openapi", {});
  CUVEE_ASSERT(yaml, "the description is YAML");
  return to_json(*yaml);
}

}  // namespace

Json describe_api(const ServeSettings& settings, bool is_relayed) {
  const std::string control_url = "http://" + to_string(settings.control);
  const Roster roster = roster_of(settings.scenario);
  const auto nodes_in = [&](std::initializer_list<Role> roles) {
    Json servers = Json::array();
    for (const Roster::Member& node : roster.members()) {
      if (std::ranges::count(roles, node.role) > 0) {
        const std::string url =
            is_relayed ? fmt::format("{}{}{}", control_url, relay_prefix, node.name)
                       : "http://" + to_string(settings.placement.address(node, false));
        servers.push_back({{"url", url}, {"description", node.name}});
      }
    }
    return servers;
  };

  Json description = read_description(shared_description);
  description["servers"].push_back({{"url", control_url}, {"description", "control"}});
  const std::pair<const char*, Json> parts[] = {
      {broker_paths, nodes_in({Role::broker})},
      {controller_paths, nodes_in({Role::controller})},
      {either_paths, nodes_in({Role::broker, Role::controller})},
      {control_paths, description["servers"]}};
  for (const auto& [text, servers] : parts) {
    // Real clusters have no controller here.
    Json paths = servers.empty() ? Json::object() : read_description(text);
    for (Json& path : paths) {
      path["servers"] = servers;
    }
    description["paths"].update(paths);
  }
  return description;
}

}  // namespace cuvee::sim
