#include "broker/standalone/start_settings.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "broker/base/error_prefix.h"
#include "broker/base/text.h"
#include "broker/data/time_zone.h"
#include "broker/service/properties.h"
#include "broker/standalone/properties_file.h"

namespace cuvee {
namespace {

constexpr int include_depth_max = 8;
constexpr int included_files_max = 256;
constexpr int replacements_max = 200;

/// A key that names a cluster is matched exactly, since us-1 and us_1 are different clusters.
bool names_a_cluster(std::string_view key) { return key.starts_with("pinot.remote.zk.server."); }

/// Replaces the `${...}` in one key's value.
class VariableExpander {
 public:
  VariableExpander(const BrokerProperties& properties, const StartEnvironment& environment)
      : properties_(properties), environment_(environment) {}

  Result<std::string> expand(std::string_view text) {
    std::string expanded;
    while (true) {
      const std::size_t open = text.find("${");
      const std::size_t close = text.find('}', open);
      if (close == std::string_view::npos) {
        return expanded.append(text);
      }
      const std::string_view variable = text.substr(open, close + 1 - open);
      expanded += text.substr(0, open);
      if (open > 0 && text[open - 1] == '$') {
        expanded += variable.substr(1);
      } else {
        CUVEE_ASSIGN(const std::string value, value_of(variable));
        expanded += value;
      }
      text.remove_prefix(close + 1);
    }
  }

 private:
  Result<std::string> value_of(std::string_view variable) {
    if (++replacements_ > replacements_max) {
      return invalid("its variables refer to each other without end");
    }
    const std::string_view inside = variable.substr(2, variable.size() - 3);
    const std::size_t fallback = inside.find(":-");
    const std::string name(inside.substr(0, fallback));
    if (name.starts_with("env:")) {
      if (std::optional<std::string> value = environment_.variable(name.substr(4))) {
        return *std::move(value);
      }
    } else if (const auto found = find_key(name); found != properties_.end()) {
      return expand(found->second);
    }
    if (fallback != std::string_view::npos) {
      return std::string(inside.substr(fallback + 2));
    }
    if (name.starts_with("env:")) {
      return invalid(fmt::format("the environment variable {} is not set", name.substr(4)));
    }
    if (name.find(':') != std::string::npos) {
      return invalid("only ${env:NAME} and ${another.key} can be looked up; write $${ for ${");
    }
    return std::string(variable);
  }

  [[nodiscard]] BrokerProperties::const_iterator find_key(const std::string& name) const {
    const auto exact = properties_.find(name);
    return exact != properties_.end() ? exact
                                      : std::ranges::find(properties_, name, [](const auto& entry) {
                                          return PropertyReader::relax(entry.first);
                                        });
  }

  const BrokerProperties& properties_;
  const StartEnvironment& environment_;
  int replacements_ = 0;
};

/// Reads a file and those that it includes.
class PropertiesLoader {
 public:
  PropertiesLoader(const StartEnvironment& environment, PropertiesEncoding encoding)
      : environment_(environment), encoding_(encoding) {}

  Result<BrokerProperties> load(const std::filesystem::path& path) && {
    CUVEE_TRY(add_file(path, 0));
    return std::move(properties_);
  }

 private:
  Status add_file(const std::filesystem::path& path, int depth) {
    if (depth > include_depth_max || ++files_read_ > included_files_max) {
      return invalid(fmt::format("{}: the files include each other more than {} deep, or {} times",
                                 path.string(), include_depth_max, included_files_max));
    }
    CUVEE_ASSIGN(const std::string bytes, environment_.read_file(path));
    CUVEE_ASSIGN(const auto lines,
                 prefixed(parse_properties(bytes, encoding_), "{}:", path.string()));
    for (const auto& [key, value, line] : lines) {
      const bool is_optional = equals_ignoring_case(key, "includeoptional");
      if (is_optional || equals_ignoring_case(key, "include")) {
        VariableExpander variables(properties_, environment_);
        CUVEE_ASSIGN(const auto name,
                     prefixed(variables.expand(value), "{}:{}: ", path.string(), line));
        const std::filesystem::path included = path.parent_path() / name;
        if (!is_optional || environment_.read_file(included)) {
          CUVEE_TRY(add_file(included, depth + 1));
        }
      } else if (const std::string& first = first_spelling(key); first != key) {
        return invalid(fmt::format("{}:{}: {} and {} are the same key; remove one", path.string(),
                                   line, first, key));
      } else if (const auto [entry, is_new] = properties_.emplace(key, value); !is_new) {
        entry->second += "," + value;
      }
    }
    return {};
  }

  const std::string& first_spelling(const std::string& key) {
    return spellings_.try_emplace(names_a_cluster(key) ? key : PropertyReader::relax(key), key)
        .first->second;
  }

  const StartEnvironment& environment_;
  PropertiesEncoding encoding_;
  BrokerProperties properties_;
  std::map<std::string, std::string> spellings_;
  int files_read_ = 0;
};

/// Reads the overrides. A piece without `=` continues the value before it, so that lists can be
/// given.
Result<BrokerProperties> read_overrides(const std::vector<std::string>& arguments) {
  BrokerProperties overrides;
  for (const std::string& argument : arguments) {
    std::string* value = nullptr;
    for (const std::string& piece : split(argument, ',')) {
      if (const std::size_t equals = piece.find('='); equals != std::string::npos) {
        value = &overrides[std::string(trim(piece.substr(0, equals)))];
        *value = piece.substr(equals + 1);
      } else if (value != nullptr) {
        *value += "," + piece;
      } else {
        return invalid("-configOverrides takes key=value pairs, separated by commas");
      }
    }
  }
  return overrides;
}

/// Adds the entries of `weaker` for keys that are not yet set, in any spelling.
void fill_from(BrokerProperties& properties, const BrokerProperties& weaker) {
  PropertyReader stronger(properties);
  for (const auto& [key, value] : weaker) {
    if (names_a_cluster(key) || !stronger.text(key)) {
      properties.emplace(key, value);
    }
  }
}

Status fill_from_config_paths(BrokerProperties& properties, const StartEnvironment& environment) {
  const std::string paths = PropertyReader(properties).text("config.paths").value_or("") + "," +
                            environment.variable("CONFIG_PATHS").value_or("");
  for (const std::string& path : split(paths, ',')) {
    CUVEE_ASSIGN(const BrokerProperties more,
                 PropertiesLoader(environment, PropertiesEncoding::utf8).load(trim(path)));
    fill_from(properties, more);
  }
  return {};
}

Result<BrokerProperties> with_variables_replaced(const BrokerProperties& written,
                                                 const StartEnvironment& environment) {
  PropertyReader reader(written);
  BrokerProperties from_environment;
  for (const std::string& key : reader.list("dynamic.env.config")) {
    from_environment[key] = fmt::format("${{env:{}}}", reader.text(key).value_or(""));
  }
  fill_from(from_environment, written);

  BrokerProperties replaced;
  for (const auto& [key, text] : from_environment) {
    VariableExpander variables(from_environment, environment);
    CUVEE_ASSIGN(const std::string value, prefixed(variables.expand(text), "{}: ", key));
    replaced[key] = rejoin_property_list(value);
  }
  return replaced;
}

/// Fills in the properties that flags give, and returns a warning for each flag that a property
/// overrides.
std::vector<std::string> fill_from_flags(BrokerProperties& properties, const StartFlags& flags) {
  std::vector<std::string> warnings;
  const auto fill = [&](const char* flag, const char* key,
                        const std::optional<std::string>& value) {
    const std::optional<std::string> set = PropertyReader(properties).text(key);
    if (value && !set) {
      properties[key] = *value;
    } else if (value && value != set) {
      warnings.push_back(fmt::format("{} {} has no effect: {} is set", flag, *value, key));
    }
  };
  fill("-zkAddress", "pinot.zk.server", flags.zookeeper);
  fill("-clusterName", "pinot.cluster.name", flags.cluster);
  fill("-brokerHost", "pinot.broker.hostname", flags.host);
  fill("-brokerPort", "pinot.broker.client.queryPort", flags.port);
  return warnings;
}

/// As for a JVM that Pinot's scripts start, -Duser.timezone in JAVA_OPTS wins over TZ. Without
/// either the zone is UTC, whatever the machine's is.
Status fill_zone_from_environment(BrokerProperties& properties,
                                  const StartEnvironment& environment) {
  static const RE2 java_option(R"re((?s).*(?:^|\s)-Duser\.timezone=["']?([^\s"']+).*)re");
  static const RE2 zone_file(R"(:?(?:/.*/zoneinfo/)?(?:posix/)?(.*))");
  if (PropertyReader(properties).text(DefaultZone::property)) {
    return {};
  }
  std::string name;
  const bool is_option =
      RE2::FullMatch(environment.variable("JAVA_OPTS").value_or(""), java_option, &name);
  if (!is_option) {
    RE2::FullMatch(environment.variable("TZ").value_or(""), zone_file, &name);
  }
  if (name.empty() || name == "UTC0" || name == "/etc/localtime") {
    return {};
  }
  CUVEE_TRY(prefixed(DefaultZone::named(name),
                     "the environment variable {}: ", is_option ? "JAVA_OPTS" : "TZ"));
  properties[std::string(DefaultZone::property)] = name;
  return {};
}

}  // namespace

Result<BrokerConfig> config_for_start(const StartFlags& flags,
                                      const StartEnvironment& environment) {
  CUVEE_ASSIGN(BrokerProperties properties, read_overrides(flags.overrides));
  if (flags.config_file) {
    CUVEE_ASSIGN(
        const BrokerProperties file,
        PropertiesLoader(environment, PropertiesEncoding::latin1).load(*flags.config_file));
    fill_from(properties, file);
  }
  const std::vector<std::string> warnings = fill_from_flags(properties, flags);
  CUVEE_TRY(fill_from_config_paths(properties, environment));
  CUVEE_ASSIGN(properties, with_variables_replaced(properties, environment));
  fill_from(properties,
            {{"pinot.zk.server", "localhost:2181"}, {"pinot.cluster.name", "PinotCluster"}});
  CUVEE_TRY(fill_zone_from_environment(properties, environment));

  CUVEE_ASSIGN(BrokerConfig config, read_broker_config(std::move(properties), environment.machine));
  config.warnings.insert(config.warnings.end(), warnings.begin(), warnings.end());
  return config;
}

}  // namespace cuvee
