#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "broker/bind/multi_stage/bind.h"
#include "broker/execute/workspace.h"
#include "broker/sql/parser.h"

// A query's way, with no network in it:
//
//   parse_statement(sql), and add the request's own options to statement.options
//   table_to_read(statement), and look up that table's schema
//   Plan::make(statement, schema, settings); a multi-stage plan looks up its tables as it is made
//   work = plan.start()
//   for each round, each of its leaves in plan.narrow(round, work), and each member of that table:
//     LeafRequest::make(leaf, member), and send its query()
//     work.add(request.read(reply)); if reading fails, the reply is as good as undecodable
//   plan.run(work)
//
// Every QueryError is ready for the response.

namespace cuvee {

/// The broker's defaults.
struct PlanSettings {
  std::int64_t default_limit = 10;
  std::int64_t limit_max = 2147483647;  ///< A larger LIMIT is refused.
  std::int32_t groups_max = 100000;     ///< Unless the option numGroupsLimit is set.
  bool null_handling = false;           ///< Unless the option enableNullHandling is set.
  /// The options maxRowsInJoin and maxRowsInWindow override these limits.
  RunLimits limits = {std::size_t{1} << 20, std::size_t{1} << 20, std::size_t{1} << 30};
  DefaultZone zone = {};  ///< The zone of timestamps as text, in queries and in answers.
};

/// A request that the broker would send, for EXPLAIN.
struct PlannedRequest {
  std::size_t leaf = 0;
  const LeafRequest* request = nullptr;
  std::string server;
  std::size_t segment_count = 0;
};

/// The table's name as written, such as "db.sales". Nothing for a query of literals alone, whose
/// FROM is ignored. Fails for a query that needs a table and names none.
[[nodiscard]] QueryResult<std::optional<std::string>> table_to_read(const Statement& statement);

struct PhysicalPlan;

/// A query that is ready to run: a tree of operators whose leaves are single-stage requests. The
/// binder of the query's dialect gives a relational tree, and one planner (planner.h) turns it into
/// this. The caller sends the leaves, round by round, and then runs the operators over the replies.
/// A plan is immutable, cheap to copy, owns its data, and may be used from any thread.
class Plan {
 public:
  /// `schema` is that of table_to_read(); any will do if there is no such table.
  [[nodiscard]] static QueryResult<Plan> make(const Statement& statement, const Schema& schema,
                                              const PlanSettings& settings = {});

  [[nodiscard]] static QueryResult<Plan> make_multi_stage(const Statement& statement,
                                                          const TableFinder& find_table,
                                                          const PlanSettings& settings = {});

  /// A single-stage query has one leaf, and a query of literals has none.
  [[nodiscard]] std::span<const Leaf> leaves() const;

  [[nodiscard]] int round_count() const;
  [[nodiscard]] Workspace start() const;
  /// All the leaves, with that round's narrowed by the keys that earlier rounds have given.
  [[nodiscard]] QueryResult<std::vector<Leaf>> narrow(int round, Workspace& work,
                                                      const StopFlag& stop) const;
  /// Equal replies in equal order give an equal answer. Timestamps in the answer are ready to be
  /// printed: see show_in_zone.
  [[nodiscard]] QueryResult<Batch> run(Workspace& work, const StopFlag& stop) const;
  /// The pairs of rows that run() will try in nested loops, as far as that is known before it runs.
  [[nodiscard]] std::size_t estimate_pairs(const Workspace& work) const;
  /// The operators, each with the rows that it gave, for the response's stageStats.
  [[nodiscard]] std::string stage_stats_json(const Workspace& work) const;

  /// The one row of a multi-stage EXPLAIN, which holds explain() as indented text.
  [[nodiscard]] Batch explain_as_text(std::string_view sql,
                                      std::vector<PlannedRequest> requests) const;
  /// The rows of EXPLAIN PLAN FOR. `requests` may come in any order.
  [[nodiscard]] Batch explain(std::vector<PlannedRequest> requests) const;

 private:
  std::shared_ptr<const PhysicalPlan> physical_;
  RunLimits limits_;
  DefaultZone zone_;
  std::int64_t limit_ = 0;
};

}  // namespace cuvee
