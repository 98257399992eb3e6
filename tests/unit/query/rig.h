#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "broker/plan/plan.h"
#include "fakes/server/query/execution.h"

namespace cuvee {

struct Answer {
  Batch rows;
  bool groups_limit_reached = false;
};

/// A table spread over fake servers, queried through a plan with no network in between. A query
/// that sets useMultistageEngine reads any of the servers' tables, by the names of their schemas.
class Rig {
 public:
  explicit Rig(Schema schema, PlanSettings settings = {})
      : schema_(std::move(schema)), settings_(settings) {}
  /// The table `pair` of tests/samples: six rows, on a server in `east` and one in `west`.
  [[nodiscard]] static const Rig& pair();

  /// A server whose table has a schema of its own.
  void add_server(std::string cluster, const Schema& schema, const Batch& rows,
                  std::size_t segments = 1);
  /// `rows` is a JSON array of arrays.
  void add_server(std::string cluster, const Schema& schema, std::string_view rows);

  [[nodiscard]] QueryResult<Plan> plan(std::string_view sql) const;
  [[nodiscard]] QueryResult<Answer> ask(std::string_view sql) const;
  /// The first server's reply.
  [[nodiscard]] QueryResult<DataTable> serve(const PinotQuery& query) const;
  /// The rows as JSON, followed by " flagged" if they are; or an error, as in "150 message".
  [[nodiscard]] std::string rows(std::string_view sql) const;
  /// As in "id INT, count(*) LONG"; or an error.
  [[nodiscard]] std::string columns(std::string_view sql) const;
  /// What the cluster `east` would be asked. The query must be valid and able to match a row.
  [[nodiscard]] LeafRequest request(std::string_view sql) const;

 private:
  struct Server {
    std::string cluster;
    Schema schema;
    std::vector<fakes::NamedSegment> segments;
  };

  [[nodiscard]] QueryResult<TableFacts> find_table(const ast::Source& source) const;
  [[nodiscard]] QueryResult<std::vector<LeafRows>> gather(const Leaf& leaf) const;

  Schema schema_;
  PlanSettings settings_;
  std::vector<Server> servers_;
};

[[nodiscard]] std::string rows_as_json(const Batch& rows);
[[nodiscard]] std::string describe_error(const QueryError& error);

/// SQL, and what is expected of it.
struct SqlCase {
  std::string_view sql;
  std::string_view expected;
};

inline const StopFlag never_stop = false;

/// `replies` are those to the plan's first leaf.
[[nodiscard]] QueryResult<Answer> run_plan(const Plan& plan, std::vector<LeafRows> replies = {},
                                           const StopFlag& stop = never_stop);

}  // namespace cuvee
