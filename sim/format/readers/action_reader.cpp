#include "sim/format/readers/action_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "broker/base/text.h"
#include "sim/faults/grammar.h"
#include "sim/format/readers/fields.h"
#include "sim/format/readers/request_fields.h"

namespace cuvee::sim {
namespace {

template <class T>
Read<T> located_word(const Yaml& text, Result<T, FaultError> result) {
  if (!result) {
    return text.mistake(result.error().message, result.error().offset);
  }
  return std::move(*result);
}

/// A server never sees a logical table's name, so a fault that waits for one would do nothing.
Status check_is_seen(const Fault& fault, const Roster& roster, const KnownTables& tables) {
  CUVEE_ASSIGN(const NodeSet nodes, roster.resolve(fault.target));
  const auto is_broker = [&](const auto& node) {
    return (*roster.find(node))->role == Role::broker;
  };
  const auto has_table = [&](const auto& cluster) {
    return tables.find(cluster, fault.table).has_value();
  };
  if ((grammar_of(fault.kind).reach != Reach::servers && std::ranges::any_of(nodes, is_broker)) ||
      std::ranges::any_of(roster.clusters(), has_table)) {
    return {};
  }
  return invalid(fmt::format(
      "'{}' is a logical table, and servers are asked only for its members; name one of those",
      fault.table));
}

}  // namespace

Read<QueryStep> ActionReader::read_defaults(const Yaml& map) const {
  CUVEE_TRY(check_keys(map, "'defaults'", {"at", "database", "options"}));
  QueryStep defaults;
  CUVEE_TRY(read_query_settings(map, defaults));
  return defaults;
}

Read<> ActionReader::read_query_settings(const Yaml& map, QueryStep& query) const {
  if (const Yaml* at = map.find("at")) {
    CUVEE_ASSIGN(query.at,
                 read_node(*at, {Role::broker, Role::controller}, "a broker or a controller"));
  }
  CUVEE_TRY(read_key(map, "database", query.database, as_header_value));
  Settings options;
  CUVEE_TRY(read_key(map, "options", options, as_query_options));
  for (auto& [name, value] : options) {
    // Pinot's option names ignore case.
    std::erase_if(query.options,
                  [&name](const auto& old) { return equals_ignoring_case(old.first, name); });
    query.options[name] = std::move(value);
  }
  return {};
}

Read<Step::Action> ActionReader::read_query(const Yaml& step) {
  QueryStep query = defaults_;
  CUVEE_TRY(read_key(step, "query", query.sql, as_text));
  CUVEE_TRY(read_query_settings(step, query));
  CUVEE_TRY(check_default_node(query.at, step));
  CUVEE_TRY(read_key(step, "headers", query.headers, as_headers));
  CUVEE_TRY(read_key(step, "model", query.model, std::bind_front(as_model, hooks_.check_model)));
  return query;
}

Read<Step::Action> ActionReader::read_await(const Yaml& step) {
  AwaitStep await;
  CUVEE_TRY(read_key(step, "await", await.name, as_text));
  return await;
}

Read<Step::Action> ActionReader::read_http(const Yaml& step) {
  HttpStep request;
  CUVEE_TRY(read_request_line(*step.find("http"), request));
  if (const Yaml* at = step.find("at")) {
    CUVEE_ASSIGN(request.at, read_node(*at, {Role::controller, Role::broker, Role::server},
                                       "a controller, a broker or a server"));
  } else {
    CUVEE_TRY(located(*step.find("http"), roster_.check_fake(roster_.clusters()[0])));
  }
  CUVEE_TRY(read_key(step, "database", request.database, as_header_value));
  CUVEE_TRY(read_key(step, "headers", request.headers, as_headers));
  CUVEE_TRY(read_key(step, "model", request.model, std::bind_front(as_model, hooks_.check_model)));
  CUVEE_TRY(either_key(step, "body", "file"));
  CUVEE_TRY(read_key(step, "body", request.body, as_body));
  if (const Yaml* file = step.find("file")) {
    CUVEE_ASSIGN(request.body, as_file_content(*file));
    request.file_name = std::filesystem::path(file->text).filename();
  }
  if (const Yaml* status = step.find("status");
      status == nullptr || status->text == "200" || status->text == "any") {
    tables_.learn(request.at.empty() ? roster_.clusters()[0] : (*roster_.find(request.at))->cluster,
                  request);
  }
  return request;
}

Read<Step::Action> ActionReader::read_load(const Yaml& step) {
  const Yaml& target = *step.find("load");
  LoadStep load;
  CUVEE_ASSIGN(std::tie(load.cluster, load.table), read_table_path(target));
  CUVEE_ASSIGN(const Schema schema, located(target, tables_.schema_of(load.cluster, load.table)));
  CUVEE_ASSIGN(load.rows, read_table_data(step, schema,
                                          tables_.table_config(load.cluster, load.table), hooks_));
  if (step.find("rows") == nullptr && step.find("file") == nullptr) {
    return step.mistake("a load needs 'rows' or 'file'");
  }
  CUVEE_TRY(read_segments(step, load));
  tables_.learn(load);
  return load;
}

Read<> ActionReader::read_segments(const Yaml& step, LoadStep& load) const {
  const auto check_exists = [&](const Yaml& name) {
    return located(name, tables_.check_segment(load.cluster, load.table, name.text));
  };
  CUVEE_TRY(read_key(step, "segment", load.segment, as_text));
  const Yaml* segment = step.find("segment");
  if (segment != nullptr &&
      (load.segment.find_first_not_of('.') == std::string::npos ||
       load.segment.find('/') != std::string::npos || has_control_character(load.segment))) {
    return segment->mistake(fmt::format("'{}' cannot be a segment's name", load.segment));
  }
  CUVEE_TRY(either_key(step, "replaces", "only"));
  CUVEE_TRY(read_key(step, "replaces", load.replaces, as_texts));
  if (const Yaml* replaces = step.find("replaces")) {
    CUVEE_ASSIGN(const auto names, as_items(*replaces));
    for (const Yaml& name : names) {
      CUVEE_TRY(check_exists(name));
    }
  }
  if (const Yaml* only = step.find("only")) {
    CUVEE_ASSIGN(load.only, read_server(*only, load.cluster));
    return segment != nullptr ? check_exists(*segment)
                              : only->mistake("'only' needs the 'segment' that is to change");
  }
  return {};
}

Read<Step::Action> ActionReader::read_rebalance(const Yaml& step) {
  RebalanceStep rebalance;
  CUVEE_ASSIGN(std::tie(rebalance.cluster, rebalance.table),
               read_table_path(*step.find("rebalance")));
  if (const Yaml* servers = step.find("servers")) {
    CUVEE_ASSIGN(const auto names, as_items(*servers));
    if (names.empty()) {
      return servers->mistake("name at least one server");
    }
    for (const Yaml& name : names) {
      CUVEE_ASSIGN(std::string server, read_server(name, rebalance.cluster));
      if (std::ranges::count(rebalance.servers, server) > 0) {
        return name.mistake(fmt::format("'{}' is given twice", server));
      }
      rebalance.servers.push_back(std::move(server));
    }
  }
  CUVEE_TRY(read_key(step, "replicas", rebalance.replicas, as_int(1, 1000)));
  return rebalance;
}

Read<Step::Action> ActionReader::read_znode(const Yaml& step) {
  const Yaml& target = *step.find("znode");
  ZnodeStep znode;
  CUVEE_ASSIGN(std::tie(znode.cluster, znode.path), read_in_cluster(target, "PATH"));
  const std::string path = "/" + znode.path + "/";
  if (has_control_character(path) || path.find("//") != std::string::npos ||
      path.find("/./") != std::string::npos || path.find("/../") != std::string::npos) {
    return target.mistake(fmt::format("'{}' is not a znode's path", znode.path));
  }
  if (step.find("data") == nullptr) {
    return step.mistake("a znode step needs 'data'");
  }
  CUVEE_TRY(read_key(step, "data", znode.data, as_body));
  return znode;
}

Read<Fault> ActionReader::read_fault_text(const Yaml& text) const {
  CUVEE_TRY(as_text(text));
  CUVEE_ASSIGN(Fault fault, located_word(text, parse_fault(text.text, roster_)));
  const auto at_word = [&text](const Status& status, const std::string& word) {
    return status ? Read<>() : text.mistake(status.error().message, text.text.rfind(word));
  };
  if (grammar_of(fault.kind).site == Site::replicas) {
    if (const auto table = tables_.find(fault.target, fault.table); !table) {
      return text.mistake(table.error().message, text.text.find('/') + 1);
    }
    if (!fault.segment.empty()) {
      CUVEE_TRY(
          at_word(tables_.check_segment(fault.target, fault.table, fault.segment), fault.segment));
    }
  } else if (!fault.table.empty()) {
    CUVEE_TRY(at_word(tables_.check_anywhere(fault.table), fault.table));
    CUVEE_TRY(at_word(check_is_seen(fault, roster_, tables_), fault.table));
  }
  return fault;
}

Read<Step::Action> ActionReader::read_fault(const Yaml& step) {
  FaultStep fault;
  CUVEE_ASSIGN(fault.fault, read_fault_text(*step.find("fault")));
  if (const Yaml* on = step.find("on")) {
    CUVEE_TRY(as_text(*on));
    CUVEE_ASSIGN(fault.on, located_word(*on, parse_trigger(on->text, roster_)));
  }
  return fault;
}

Read<Step::Action> ActionReader::read_wait(const Yaml& step) {
  WaitStep wait;
  CUVEE_TRY(read_key(step, "wait", wait.duration, as_duration));
  return wait;
}

Read<Step::Action> ActionReader::read_log(const Yaml& step) {
  LogStep log{.at = defaults_.at};
  CUVEE_TRY(read_key(step, "log", log.text, as_text));
  if (const Yaml* at = step.find("at")) {
    CUVEE_ASSIGN(log.at, as_text(*at));
    CUVEE_TRY(located(*at, roster_.find(log.at)));
  }
  CUVEE_TRY(check_default_node(log.at, step));
  return log;
}

Read<std::string> ActionReader::read_node(const Yaml& name, std::initializer_list<Role> roles,
                                          std::string_view wanted) const {
  CUVEE_TRY(as_text(name));
  CUVEE_ASSIGN(const Roster::Member* member, located(name, roster_.find(name.text)));
  if (std::ranges::count(roles, member->role) == 0) {
    return name.mistake(fmt::format("'{}' is not {}", name.text, wanted));
  }
  return member->name;
}

Read<std::string> ActionReader::read_server(const Yaml& name, const std::string& cluster) const {
  if (std::string full = cluster + "/" + name.text;
      name.text.starts_with("server") && roster_.find(full)) {
    return full;
  }
  CUVEE_ASSIGN(std::string server, read_node(name, {Role::server}, "a server"));
  if (!server.starts_with(cluster + "/")) {
    return name.mistake(fmt::format("'{}' is not a server of {}", server, cluster));
  }
  return server;
}

Read<> ActionReader::check_default_node(const std::string& node, const Yaml& step) const {
  const std::string& cluster = roster_.clusters()[0];
  if (node.empty() && !roster_.find(node_name(cluster, Role::broker))) {
    return step.mistake(fmt::format("{} has no broker, so this step needs 'at'", cluster));
  }
  return {};
}

Read<ActionReader::Path> ActionReader::read_in_cluster(const Yaml& value,
                                                       std::string_view rest) const {
  CUVEE_ASSIGN(const std::string text, as_text(value));
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos || slash + 1 == text.size()) {
    return value.mistake(fmt::format("'{}' is not CLUSTER/{}", text, rest));
  }
  Path path(text.substr(0, slash), text.substr(slash + 1));
  CUVEE_TRY(located(value, roster_.check_cluster(path.first)));
  CUVEE_TRY(located(value, roster_.check_fake(path.first)));
  return path;
}

Read<ActionReader::Path> ActionReader::read_table_path(const Yaml& value) const {
  CUVEE_ASSIGN(Path path, read_in_cluster(value, "TABLE"));
  const Result<std::string> table = tables_.find(path.first, path.second);
  if (!table) {
    return value.mistake(table.error().message, path.first.size() + 1);
  }
  return Path(path.first, *table);
}

}  // namespace cuvee::sim
