#include "sim/format/yaml/yaml_output.h"

namespace cuvee::sim {

YamlOutput::YamlOutput() { emitter_.SetNullFormat(YAML::LowerNull); }

void YamlOutput::write_key(std::string_view key) {
  if (!key.empty()) {
    emitter_ << YAML::Key << std::string(key) << YAML::Value;
  }
}

void YamlOutput::begin_map(std::string_view key, bool on_one_line) {
  write_key(key);
  emitter_ << (on_one_line ? YAML::Flow : YAML::Block) << YAML::BeginMap;
}

void YamlOutput::begin_list(std::string_view key, bool on_one_line) {
  write_key(key);
  emitter_ << (on_one_line ? YAML::Flow : YAML::Block) << YAML::BeginSeq;
}

void YamlOutput::element(const std::string& value) { emitter_ << value; }

void YamlOutput::text(std::string_view key, const std::string& value) {
  if (!value.empty()) {
    write_key(key);
    element(value);
  }
}

void YamlOutput::texts(std::string_view key, const std::vector<std::string>& values) {
  if (!values.empty()) {
    begin_list(key, true);
    for (const std::string& value : values) {
      element(value);
    }
    end_list();
  }
}

void YamlOutput::settings(std::string_view key, const std::map<std::string, std::string>& values) {
  if (!values.empty()) {
    begin_map(key, true);
    for (const auto& [name, value] : values) {
      write_key(name);
      element(value);
    }
    end_map();
  }
}

void YamlOutput::json(std::string_view key, const Json& value) {
  write_key(key);
  write_json(value);
}

void YamlOutput::write_json(const Json& value) {
  if (value.is_object()) {
    begin_map({}, true);
    for (const auto& [name, member] : value.items()) {
      emitter_ << YAML::Key << name << YAML::Value;
      write_json(member);
    }
    end_map();
  } else if (value.is_array()) {
    begin_list({}, true);
    for (const Json& member : value) {
      write_json(member);
    }
    end_list();
  } else if (value.is_null()) {
    emitter_ << YAML::Null;
  } else if (value.is_string()) {
    // A string is quoted where it could pass for a number or a boolean.
    const auto& content = value.get_ref<const std::string&>();
    const bool is_word = content.find_first_of("0123456789+-.") > 0 && content.size() > 5;
    emitter_ << (is_word ? YAML::Auto : YAML::DoubleQuoted) << content;
  } else {
    emitter_ << dump_json(value);
  }
}

void YamlOutput::rows(std::string_view key, const Batch& batch) {
  constexpr std::size_t cells_on_one_line_max = 12;
  begin_list(key, batch.row_count() * batch.columns.size() <= cells_on_one_line_max);
  for (std::size_t row = 0; row < batch.row_count(); ++row) {
    write_cell(Value::array(Type::unknown, batch.row(row)));
  }
  end_list();
}

void YamlOutput::write_cell(const Value& value) {
  if (value.is_null()) {
    emitter_ << YAML::Null;
  } else if (is_array(value.type()) || value.type() == Type::unknown) {
    begin_list({}, true);
    for (const Value& member : value.elements()) {
      write_cell(member);
    }
    end_list();
  } else {
    element(to_string(value));
  }
}

}  // namespace cuvee::sim
