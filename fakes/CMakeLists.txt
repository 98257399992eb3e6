cuvee_room(fakes/zookeeper USES broker_protocol HIDES absl::strings)

cuvee_room(fakes/server USES broker_compute HIDES absl::strings SQLite::SQLite3)

cuvee_room(fakes/controller USES broker_protocol HIDES absl::strings)
