#include "broker/standalone/start_settings.h"

#include <fmt/core.h>

#include <filesystem>

#include "broker/protocol/text.h"
#include "broker/service/properties.h"
#include "broker/standalone/properties_file.h"

namespace cuvee {
namespace {

constexpr int include_depth_max = 8;
constexpr int included_files_max = 256;
constexpr int replacements_max = 200;

/// Replaces the `${...}` in one key's value.
class VariableExpander {
 public:
  VariableExpander(const BrokerProperties& properties, const Surroundings& surroundings)
      : properties_(properties), surroundings_(surroundings) {}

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
      if (std::optional<std::string> value = surroundings_.variable(name.substr(4))) {
        return *std::move(value);
      }
    } else if (const auto found = properties_.find(name); found != properties_.end()) {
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

  const BrokerProperties& properties_;
  const Surroundings& surroundings_;
  int replacements_ = 0;
};

Status read_properties_into(BrokerProperties& properties, const std::filesystem::path& path,
                            const Surroundings& surroundings, int& files_read, int depth = 0) {
  if (depth > include_depth_max || ++files_read > included_files_max) {
    return invalid(fmt::format("{}: the files include each other more than {} deep, or {} times",
                               path.string(), include_depth_max, included_files_max));
  }
  CUVEE_ASSIGN(const std::string text, surroundings.read_file(path));
  const Result<std::vector<PropertyLine>> lines = parse_properties(text);
  if (!lines) {
    return invalid(fmt::format("{}:{}", path.string(), lines.error().message));
  }
  for (const auto& [key, value, line] : *lines) {
    const bool is_optional = equals_ignoring_case(key, "includeoptional");
    if (is_optional || equals_ignoring_case(key, "include")) {
      const Result<std::string> name = VariableExpander(properties, surroundings).expand(value);
      if (!name) {
        return invalid(fmt::format("{}:{}: {}", path.string(), line, name.error().message));
      }
      const std::filesystem::path included = path.parent_path() / *name;
      if (!is_optional || surroundings.read_file(included)) {
        CUVEE_TRY(read_properties_into(properties, included, surroundings, files_read, depth + 1));
      }
    } else if (const auto [entry, is_new] = properties.emplace(key, value); !is_new) {
      entry->second += "," + value;
    }
  }
  return {};
}

/// A piece without `=` goes on with the value before it, so that lists can be given.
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
    // The clusters us-1 and us_1 are two.
    if (key.starts_with("pinot.remote.zk.server.") || !stronger.text(key)) {
      properties.emplace(key, value);
    }
  }
}

Status fill_from_config_paths(BrokerProperties& properties, const Surroundings& surroundings) {
  const std::string paths = PropertyReader(properties).text("config.paths").value_or("") + "," +
                            surroundings.variable("CONFIG_PATHS").value_or("");
  for (const std::string& path : split(paths, ',')) {
    BrokerProperties more;
    int files_read = 0;
    CUVEE_TRY(read_properties_into(more, trim(path), surroundings, files_read));
    fill_from(properties, more);
  }
  return {};
}

Result<BrokerProperties> with_variables_replaced(const BrokerProperties& written,
                                                 const Surroundings& surroundings) {
  PropertyReader reader(written);
  BrokerProperties from_environment;
  for (const std::string& key : reader.list("dynamic.env.config")) {
    from_environment[key] = fmt::format("${{env:{}}}", reader.text(key).value_or(""));
  }
  fill_from(from_environment, written);

  BrokerProperties replaced;
  for (const auto& [key, text] : from_environment) {
    Result<std::string> value = VariableExpander(from_environment, surroundings).expand(text);
    if (!value) {
      return invalid(fmt::format("{}: {}", key, value.error().message));
    }
    replaced[key] = *std::move(value);
  }
  return replaced;
}

/// Gives a warning for each flag that has lost to a property.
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

void fill_from_defaults(BrokerProperties& properties, const Surroundings& surroundings) {
  const std::string bound =
      PropertyReader(properties).text("cuvee.broker.listen.host").value_or("0.0.0.0");
  const bool is_everywhere = bound == "0.0.0.0" || bound == "::";
  fill_from(properties,
            {{"pinot.zk.server", "localhost:2181"},
             {"pinot.cluster.name", "PinotCluster"},
             {"pinot.broker.hostname", is_everywhere ? surroundings.host_address : bound}});
}

}  // namespace

Result<BrokerConfig> config_for_start(const StartFlags& flags, const Surroundings& surroundings) {
  CUVEE_ASSIGN(BrokerProperties properties, read_overrides(flags.overrides));
  if (flags.config_file) {
    BrokerProperties file;
    int files_read = 0;
    CUVEE_TRY(read_properties_into(file, *flags.config_file, surroundings, files_read));
    fill_from(properties, file);
  }
  const std::vector<std::string> warnings = fill_from_flags(properties, flags);
  CUVEE_TRY(fill_from_config_paths(properties, surroundings));
  CUVEE_ASSIGN(properties, with_variables_replaced(properties, surroundings));
  fill_from_defaults(properties, surroundings);

  CUVEE_ASSIGN(BrokerConfig config, read_broker_config(std::move(properties)));
  config.warnings.insert(config.warnings.end(), warnings.begin(), warnings.end());
  return config;
}

}  // namespace cuvee
