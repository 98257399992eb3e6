#include <algorithm>
#include <filesystem>
#include <map>

#include "broker/base/file.h"
#include "broker/base/gzip.h"
#include "broker/helix/table_config.h"
#include "broker/standalone/start_settings.h"
#include "fakes/rows/row_file.h"
#include "fakes/rows/segment.h"
#include "sim/federation/loading.h"
#include "sim/format/writer.h"
#include "tests/fuzz/fuzzers.h"
#include "tests/support/samples.h"

// What users write: scenarios, the faults in them, rows, and a broker's properties.

namespace cuvee::fuzz {
namespace {

/// The files under scenarios/, by name alone. An input can make us read no other.
Result<std::string> shipped_file(const std::string& path) {
  static const auto files = [] {
    std::map<std::string, std::string> found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator("scenarios")) {
      if (entry.is_regular_file()) {
        found[entry.path().filename()] = *read_whole_file(entry.path(), 16 << 20);
      }
    }
    return found;
  }();
  const auto file = files.find(std::filesystem::path(path).filename());
  return file != files.end() ? Result<std::string>(file->second) : invalid("no such file");
}

sim::Read<sim::Scenario> read_among_shipped(std::string_view text) {
  return sim::read_scenario(text, "input.yaml", {shipped_file, shipped_file});
}

sim::Roster two_coasts() {
  sim::Roster roster;
  roster.add_cluster("east", 3, 2, 2);
  roster.add_cluster("west", 3, 2, 2);
  roster.add_real_cluster("real", 1);
  return roster;
}

Schema schema_of_every_type() {
  Schema schema = *parse_schema(decode_as<SchemaRecord>(read_sample("helix/schema.json"))->json);
  schema.fields.push_back({.name = "day",
                           .type = Type::string,
                           .kind = FieldKind::date_time,
                           .format = "SIMPLE_DATE_FORMAT|yyyy-MM-dd"});
  return schema;
}

}  // namespace

Inputs scenario_seeds() { return files_under("scenarios", ".yaml"); }

bool feed_scenario(std::string_view bytes) {
  const sim::Read<sim::Scenario> scenario = read_among_shipped(bytes);
  if (!scenario) {
    CUVEE_ASSERT(scenario.error().place.line > 0, "a mistake has a place");
    return false;
  }
  std::ignore = sim::write_scenario(*scenario);
  return true;
}

Inputs fault_seeds() {
  Inputs seeds;
  for (const std::string& file : files_under("scenarios/faults", ".yaml")) {
    const sim::Read<sim::Scenario> scenario = read_among_shipped(file);
    for (const sim::Step& step : scenario->steps) {
      if (const auto* fault = std::get_if<sim::FaultStep>(&step.action)) {
        seeds.push_back(to_string(fault->fault));
        if (fault->on) {
          seeds.push_back(to_string(*fault->on));
        }
      }
    }
  }
  return seeds;
}

bool feed_fault(std::string_view bytes) {
  static const sim::Roster roster = two_coasts();
  const auto fault = sim::parse_fault(bytes, roster);
  if (fault) {
    CUVEE_ASSERT(*sim::parse_fault(to_string(*fault), roster) == *fault, "it is read as written");
  }
  const auto trigger = sim::parse_trigger(bytes, roster);
  if (trigger) {
    CUVEE_ASSERT(*sim::parse_trigger(to_string(*trigger), roster) == *trigger, "so is a trigger");
  }
  return fault || trigger;
}

Inputs row_seeds() {
  const std::string csv =
      "Title\nid;D;b;ts;s;mi;day;bd;bin;j\r\n1;1.234,5;yes;31/01/2024 3:04 PM;\"a\"\"\nb\";[1,2];"
      "31 Jan 2024;1e3;0xff;{}\n";
  const std::string lines = read_sample("pair.jsonl");
  return {csv,
          gzip(csv),
          lines,
          "[" + lines.substr(0, lines.find('\n')) + "]",
          "id,f,ms,t\n1,0.5,x;y,1704067200000\n",
          "s,id,d,bd,ts\na,1,2,3,45322\nb,1,2,3,1\nTotal,3,5,7,\n"};
}

bool feed_rows(std::string_view bytes) {
  static const Schema schema = schema_of_every_type();
  RowOptions strict{.time_column = "day"};
  for (const Field& field : schema.fields) {
    strict.optional_columns.push_back(field.name);
  }
  bool is_accepted = false;
  for (const RowOptions& options :
       {strict, {.as_pinot_ingests = true, .bad_cells_are_null = true}}) {
    if (Result<Batch> rows = read_row_file(bytes, schema, options)) {
      const Segment segment{schema, *std::move(rows)};
      CUVEE_ASSERT(decode_segment(encode_segment(segment))->rows == segment.rows, "rows travel");
      is_accepted = true;
    }
  }
  return is_accepted;
}

Inputs properties_seeds() {
  return {
      "# Federation\npinot.cluster.name = east\npinot.zk.server: a:2181, \\\n  b:2181/pinot\n"
      "pinot.broker.startable.class="
      "org.apache.pinot.broker.broker.helix.MultiClusterHelixBrokerStarter\n"
      "pinot.remote.cluster.names=west\npinot.remote.zk.server.west=${env:WEST}\n",
      "\xEF\xBB\xBFname=ros\\u00e9\r\npinot.cluster.name=${name}${other:-x}\r\ninclude=more\r\n",
      "pinot.broker.access.control.class="
      "org.apache.pinot.broker.broker.BasicAuthAccessControlFactory\n"
      "pinot.broker.access.control.principals=ann\n"
      "pinot.broker.access.control.principals.ann.password=SECRET\n"
      "pinot.broker.access.control.principals.ann.tables=a,b\n"
      "dynamic.env.config=pinot.broker.access.control.principals.ann.password\nconfig.paths="
      "more\n"};
}

bool feed_properties(std::string_view bytes) {
  const StartEnvironment environment{
      .read_file = [bytes](const std::string& path) -> Result<std::string> {
        return std::string(path == "more" ? "pinot.broker.timeoutMs=5" : bytes);
      },
      .variable =
          [](const std::string& name) {
            const bool is_set = name != "CONFIG_PATHS" && name != "TZ";
            return is_set ? std::optional<std::string>("zk:2181") : std::nullopt;
          },
      .machine = {"192.0.2.7", [] { return "pod.example"; }}};
  return config_for_start({.config_file = "broker.conf"}, environment).has_value();
}

}  // namespace cuvee::fuzz
