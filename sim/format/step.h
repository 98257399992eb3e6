#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "broker/base/json.h"
#include "broker/data/column.h"
#include "sim/faults/fault.h"
#include "sim/format/mistake.h"

// Tables are named as ZooKeeper has them, with database and type: shop.sales_OFFLINE.
// The texts of a step may hold references such as ${NAME.id}; see references.h.

namespace cuvee::sim {

using Settings = std::map<std::string, std::string>;

struct QueryStep {
  std::string sql;
  std::string at;        ///< A broker or a controller. Empty for the first cluster's first broker.
  std::string database;  ///< The Database header, or empty for none.
  Settings options;      ///< The options include the file's defaults.
  Settings headers;
  std::string model;  ///< The same question in SQLite's SQL; empty for none.
};

struct AwaitStep {
  std::string name;
};

struct HttpStep {
  std::string method;
  std::string path;
  std::string at;  ///< Empty for the first cluster's controller.
  std::string database;
  Settings headers;
  std::string body;
  /// If not empty, `body` is a file's content, and is sent as a form's part under this file name.
  std::string file_name;
  std::string model = {};  ///< If the request is a query, the same question in SQLite's SQL.
};

struct LoadStep {
  std::string cluster;
  std::string table;
  Batch rows;           ///< The columns have the order and types of the table's schema.
  std::string segment;  ///< Empty for the first of <table>_0, <table>_1... that was never used.
  std::vector<std::string> replaces;
  std::string only;  ///< If set, only this server's copy of the segment changes.
};

struct RebalanceStep {
  std::string cluster;
  std::string table;
  std::vector<std::string> servers;  ///< Node names; empty for all.
  std::optional<int> replicas;
};

struct ZnodeStep {
  std::string cluster;
  std::string path;  ///< The path below the cluster's root, without a leading slash.
  std::string data;
};

struct FaultStep {
  Fault fault;
  /// If set, the step only arms the fault, which fires once.
  std::optional<Trigger> on;
};

struct WaitStep {
  Duration duration{0};
};

struct LogStep {
  std::string text;
  std::string at;  ///< Any node. Empty for the first cluster's first broker.
};

/// Stands for `status: none`, which means that the connection failed or no reply came in time.
inline constexpr int no_reply_status = 0;

/// What a step must give. An absent field is not judged.
struct Expectation {
  /// A list of lists, whose cells are read by the answer's types; or null for no result table.
  std::optional<Json> rows;
  std::optional<std::vector<std::string>> columns;
  std::optional<std::vector<std::string>> types;
  /// The answer must have exactly these error codes, unless `any_errors` is set.
  std::set<int> errors;
  bool any_errors = false;
  /// Substrings of a query's error messages, or of a reply's body.
  std::vector<std::string> texts;
  /// JSON that a query's response or a reply's body must contain.
  std::optional<Json> json;
  /// With `any_status` there may also be no reply, and a load or a rebalance may fail to settle.
  int status = 200;
  bool any_status = false;
  std::optional<Duration> faster_than;
  std::optional<Duration> slower_than;
  std::optional<Duration> within;
};

struct Step {
  using Action = std::variant<QueryStep, AwaitStep, HttpStep, LoadStep, RebalanceStep, ZnodeStep,
                              FaultStep, WaitStep, LogStep>;

  Action action;
  /// The name after `as`. A named step runs in the background, and is judged by the expectations of
  /// its `await`.
  std::string name;
  Expectation expected;
  Place place;
};

}  // namespace cuvee::sim
