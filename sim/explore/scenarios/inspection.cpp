#include "sim/explore/scenarios/inspection.h"

#include "broker/base/text.h"
#include "broker/http/http.h"
#include "sim/check/record/tokens.h"
#include "sim/explore/queries/system_queries.h"

namespace cuvee::sim {
namespace {

HttpStep draw_debug_call(const std::string& broker, const ShadowState& shadow, Dice& dice) {
  std::vector<std::string> names = {"nothing"};
  for (const ShadowState::Table& table : shadow.tables) {
    if (table.cluster == cluster_of_node(broker)) {
      names.insert(names.end(), 3, std::string(raw_table_name(table.name)));
      names.push_back(table.name);
    }
  }
  for (const ShadowState::Logical& logical : shadow.logical_tables) {
    names.push_back(logical.name);
  }
  HttpStep call{.method = "GET", .at = broker};
  std::string table = dice.pick(names);
  if (dice.percent(50) && database_of(table) != default_database) {
    call.database = database_of(table);
    table = std::string(without_database(table));
  }
  table = dice.percent(10) ? to_upper(table) : table;
  call.path = dice.one_of(
      {"/debug/routingTable/" + url_encode(table), "/debug/timeBoundary/" + url_encode(table),
       "/debug/routingTable/sql?query=" + url_encode("SELECT * FROM " + check::quote_name(table))});
  return call;
}

}  // namespace

void write_inspection_scene(const std::string& broker, const SceneScript& script,
                            const ShadowState& shadow, QueryBook& book, Dice& dice) {
  // What a broker says of a cluster is checked in full only once it must have caught up.
  const bool heals = script.add_fault && dice.percent(85);
  if (heals) {
    script.add(FaultStep{{.kind = FaultKind::heal}}, false);
  }
  if (const std::vector<std::string> servers = shadow.nodes(Role::server);
      heals && !servers.empty() && dice.percent(30)) {
    script.add(FaultStep{{.kind = FaultKind::stop, .target = dice.pick(servers), .duration = 25s}},
               false);
  }
  script.add(WaitStep{heals ? 20s : 5s}, false);
  for (int requests = dice.between(1, 4); requests > 0; --requests) {
    const int roll = dice.between(0, 9);
    if (roll < 4) {
      script.add(draw_system_query_step(broker, shadow, book, dice), false);
    } else if (roll < 8) {
      script.add(draw_debug_call(broker, shadow, dice), false);
    } else {
      const char* path = dice.one_of({"/health", "/uptime", "/start-time", "/metrics", "/metrics"});
      script.add(HttpStep{.method = "GET", .path = path, .at = broker}, false);
    }
  }
}

}  // namespace cuvee::sim
