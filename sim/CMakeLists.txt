cuvee_room(sim/kernel USES broker_zookeeper)

cuvee_room(sim/check USES broker_helix broker_http fakes_rows HIDES broker_compute SQLite::SQLite3)

cuvee_room(sim/faults USES sim_kernel HIDES absl::time)

cuvee_room(sim/format USES sim_faults broker_helix fakes_rows HIDES absl::strings absl::time yaml-cpp)

cuvee_room(sim/federation
  USES sim_format sim_check broker_service fakes_controller fakes_server fakes_zookeeper)

cuvee_room(sim/scenario USES sim_federation)

cuvee_room(sim/serve USES sim_scenario)
cuvee_embed(sim/serve
  openapi/shared.yaml openapi/broker.yaml openapi/controller.yaml openapi/either.yaml
  openapi/control.yaml)

cuvee_room(sim/report USES sim_scenario)
cuvee_embed(sim/report
  page/page.html page/page.css page/dom.js page/run.css page/account.js page/axis.js page/details.js
  page/lists.js page/sequence.js page/timeline.js page/timeline_card.js page/run.js)

cuvee_room(sim/whatif USES sim_report)
cuvee_embed(sim/whatif page/whatif.css page/whatif.js)

cuvee_room(sim/explore USES sim_report)
