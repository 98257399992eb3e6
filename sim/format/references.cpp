#include "sim/format/references.h"

#include <absl/strings/str_replace.h>

#include <utility>

#include "broker/base/containers.h"
#include "broker/base/text.h"
#include "broker/helix/instance.h"
#include "sim/faults/words.h"

namespace cuvee::sim {
namespace {

bool has_references(std::string_view text) { return text.find("${") != std::string_view::npos; }

/// Walks the texts of a step, and keeps the first error.
struct Expander {
  const References& references;
  Status status;

  void expand(std::string& text) {
    if (!has_references(text)) {
      return;
    }
    if (Result<std::string> expanded = expand_references(text, references)) {
      text = std::move(*expanded);
    } else if (status) {
      status = expanded.error();
    }
  }
  void expand(std::vector<std::string>& texts) {
    for (std::string& text : texts) {
      expand(text);
    }
  }
  template <class Map>
  void expand_map(Map& map) {
    Map renamed;
    for (auto entry = map.begin(); entry != map.end();) {
      const auto here = entry++;
      expand(here->second);
      if (has_references(here->first)) {
        auto node = map.extract(here);
        expand(node.key());
        renamed.insert(std::move(node));
      }
    }
    map.merge(renamed);
  }
  void expand(Settings& settings) { expand_map(settings); }
  void expand(Json& json) {
    if (json.is_string()) {
      expand(json.get_ref<std::string&>());
    } else if (json.is_object()) {
      expand_map(json.get_ref<Json::object_t&>());
    } else if (json.is_array()) {
      for (Json& element : json) {
        expand(element);
      }
    }
  }
  template <class T>
  void expand(std::optional<T>& value) {
    if (value) {
      expand(*value);
    }
  }
  void expand_all(auto&... parts) { (expand(parts), ...); }

  void operator()(QueryStep& step) {
    expand_all(step.sql, step.database, step.options, step.headers, step.model);
  }
  void operator()(HttpStep& step) {
    expand_all(step.path, step.database, step.headers, step.model);
    if (step.file_name.empty()) {
      expand(step.body);
    }
  }
  void operator()(ZnodeStep& step) { expand_all(step.path, step.data); }
  void operator()(LogStep& step) { expand(step.text); }
  void operator()(FaultStep& step) {
    if (step.on) {
      expand(step.on->detail);
    }
  }
  void operator()(auto&) {}
};

}  // namespace

References references_to_nodes(const Roster& roster,
                               const std::function<Address(const std::string&)>& address_of) {
  References references;
  for (const Roster::Member& node : roster.members()) {
    const Address address = address_of(node.name);
    references[node.name + ".host"] = address.host;
    references[node.name + ".port"] = std::to_string(address.port);
    if (node.role != Role::zookeeper) {
      const InstanceType type = node.role == Role::server   ? InstanceType::server
                                : node.role == Role::broker ? InstanceType::broker
                                                            : InstanceType::controller;
      references[node.name + ".id"] = instance_id(type, address);
    }
  }
  return references;
}

std::string escape_references(std::string_view text) {
  return absl::StrReplaceAll(to_absl(text), {{"${", "$${"}});
}

Result<std::string> expand_references(std::string_view text, const References& references) {
  std::string expanded;
  for (std::size_t start = 0; (start = text.find("${")) != std::string_view::npos;) {
    expanded += text.substr(0, start);
    if (start > 0 && text[start - 1] == '$') {
      expanded += '{';
      text.remove_prefix(start + 2);
      continue;
    }
    const std::size_t end = text.find('}', start);
    const std::string_view name = text.substr(start + 2, end - start - 2);
    const auto found = references.find(name);
    if (end == std::string_view::npos || found == references.end()) {
      return invalid(unknown("reference", name, keys_of(references)) +
                     " (a plain ${ is written $${)");
    }
    expanded += found->second;
    text.remove_prefix(end + 1);
  }
  return expanded.append(text);
}

Result<Step> expand_references(Step step, const References& references) {
  Expander expander{references};
  std::visit(expander, step.action);
  Expectation& expected = step.expected;
  expander.expand_all(expected.rows, expected.columns, expected.texts, expected.json);
  CUVEE_TRY(expander.status);
  return step;
}

}  // namespace cuvee::sim
