cuvee_room(fakes/zookeeper USES broker_protocol)

cuvee_room(fakes/server USES broker_compute HIDES SQLite::SQLite3)

cuvee_room(fakes/ingestion USES broker_sql)

cuvee_room(fakes/controller USES fakes_ingestion)
