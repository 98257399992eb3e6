#include <algorithm>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "broker/plan/plan.h"
#include "broker/plan/planner.h"

namespace cuvee {
namespace {

std::string describe_request(const PinotQuery& query) {
  std::string text =
      fmt::format("TABLE(name:{}, select:[{}]", query.table, join_expressions(query.select));
  if (query.filter) {
    text += fmt::format(", filter:{}", to_string(*query.filter));
  }
  if (!query.group_by.empty()) {
    text += fmt::format(", groupBy:[{}]", join_expressions(query.group_by));
  }
  if (!query.order_by.empty()) {
    text += fmt::format(", orderBy:[{}]", join_expressions(query.order_by));
  }
  return fmt::format("{}, limit:{})", text, query.limit);
}

class PlanRows {
 public:
  explicit PlanRows(std::vector<PlannedRequest> requests) : requests_(std::move(requests)) {
    std::ranges::sort(requests_, {}, [](const PlannedRequest& planned) {
      return std::tie(planned.request->cluster(), planned.request->query().table, planned.server);
    });
  }

  /// Gives the new row's id. The first row's id is its parent's plus one, and ids count up from
  /// there.
  std::int64_t add(std::string_view text, std::int64_t parent) {
    const std::int64_t id = (ids_.size() == 0 ? parent : ids_.integers().back()) + 1;
    operators_.append_text(text);
    ids_.append_integer(id);
    parents_.append_integer(parent);
    return id;
  }

  void add_tree(const Operator& step, std::int64_t parent) {
    const std::int64_t id = add(step.describe(), parent);
    if (const std::optional<std::size_t> slot = step.slot(); slot && !shown_.insert(*slot).second) {
      return;
    }
    for (const OperatorPtr& input : step.inputs()) {
      add_tree(*input, id);
    }
    if (const std::optional<std::size_t> leaf = step.leaf()) {
      add_requests(*leaf, id);
    }
  }

  Batch take() && {
    return {{"Operator", "Operator_Id", "Parent_Id"},
            {std::move(operators_), std::move(ids_), std::move(parents_)}};
  }

 private:
  void add_requests(std::size_t leaf, std::int64_t parent) {
    const LeafRequest* previous = nullptr;
    std::int64_t cluster_id = 0;
    std::int64_t table_id = 0;
    for (const PlannedRequest& planned : requests_) {
      if (planned.leaf != leaf) {
        continue;
      }
      const LeafRequest& request = *planned.request;
      const bool is_new_cluster = previous == nullptr || previous->cluster() != request.cluster();
      if (is_new_cluster) {
        cluster_id = add(fmt::format("CLUSTER(name:{})", request.cluster()), parent);
      }
      if (is_new_cluster || previous->query() != request.query()) {
        table_id = add(describe_request(request.query()), cluster_id);
      }
      add(fmt::format("SERVER(id:{}, segments:{})", planned.server, planned.segment_count),
          table_id);
      previous = &request;
    }
  }

  std::vector<PlannedRequest> requests_;
  std::set<std::size_t> shown_;  ///< The slots whose operators have been listed.
  Column operators_{Type::string};
  Column ids_{Type::int32};
  Column parents_{Type::int32};
};

void write_step_stats(const Operator& step, const Workspace& work, std::set<std::size_t>& shown,
                      std::string& json) {
  const std::string description = step.describe();
  const auto rows = work.emitted_rows.find(&step);
  json += fmt::format(R"({{"type":"{}","emittedRows":{},"children":[)",
                      description.substr(0, description.find('(')),
                      rows == work.emitted_rows.end() ? 0 : rows->second);
  if (const std::optional<std::size_t> slot = step.slot(); !slot || shown.insert(*slot).second) {
    for (const OperatorPtr& input : step.inputs()) {
      json += json.ends_with('[') ? "" : ",";
      write_step_stats(*input, work, shown, json);
    }
  }
  json += "]}";
}

}  // namespace

std::string Plan::stage_stats_json(const Workspace& work) const {
  std::string json;
  std::set<std::size_t> shown;
  write_step_stats(*physical_->root, work, shown, json);
  return json;
}

Batch Plan::explain_as_text(std::string_view sql, std::vector<PlannedRequest> requests) const {
  PlanRows rows(std::move(requests));
  rows.add_tree(*physical_->root, 0);
  const Batch steps = std::move(rows).take();
  std::string text = "Execution Plan\n";
  std::vector<std::size_t> indents = {0};  // By id.
  for (std::size_t row = 0; row < steps.row_count(); ++row) {
    indents.push_back(indents[steps.columns[2].integer(row)] + 2);
    text += fmt::format("{:{}}{}\n", "", indents.back() - 2, steps.columns[0].text(row));
  }
  const auto cell = [](std::string_view content) {
    return Column::repeat(Value::string(std::string(content)), 1);
  };
  return {{"SQL", "PLAN", "RULE_TIMINGS"}, {cell(sql), cell(text), cell("Rule Execution Times\n")}};
}

Batch Plan::explain(std::vector<PlannedRequest> requests) const {
  const bool asks_servers = !requests.empty();
  PlanRows rows(std::move(requests));
  if (asks_servers) {
    rows.add_tree(*physical_->root, rows.add(fmt::format("BROKER_REDUCE(limit:{})", limit_), 0));
  } else {
    rows.add("BROKER_EVALUATE", -1);
  }
  return std::move(rows).take();
}

}  // namespace cuvee
