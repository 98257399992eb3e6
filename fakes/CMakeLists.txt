cuvee_room(fakes/zookeeper USES broker_protocol HIDES absl::strings)

cuvee_room(fakes/server USES broker_compute HIDES absl::strings SQLite::SQLite3)

cuvee_room(fakes/ingestion USES broker_sql)

cuvee_room(fakes/controller USES fakes_ingestion HIDES absl::strings)
