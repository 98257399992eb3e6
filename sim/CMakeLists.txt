cuvee_room(sim/kernel USES broker_protocol)

cuvee_room(sim/check USES broker_protocol HIDES absl::strings SQLite::SQLite3)

cuvee_room(sim/faults USES sim_kernel HIDES absl::strings absl::time)

cuvee_room(sim/format USES sim_faults HIDES fakes_ingestion sim_check absl::strings absl::time yaml-cpp)

cuvee_room(sim/federation
  USES sim_format sim_check broker_service fakes_controller fakes_server fakes_zookeeper
  HIDES absl::strings)

cuvee_room(sim/scenario USES sim_federation HIDES absl::strings)

cuvee_room(sim/serve USES sim_scenario HIDES absl::strings)

cuvee_room(sim/report USES sim_scenario HIDES absl::strings)

cuvee_room(sim/explore USES sim_report HIDES absl::strings)
