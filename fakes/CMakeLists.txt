cuvee_room(fakes/rows USES broker_wire HIDES ZLIB::ZLIB ${CSV_LIBRARY})

cuvee_room(fakes/zookeeper USES broker_zookeeper)

cuvee_room(fakes/server
  USES fakes_rows broker_compute broker_helix broker_http
  HIDES SQLite::SQLite3)

cuvee_room(fakes/ingestion USES fakes_rows broker_bind broker_helix)

cuvee_room(fakes/controller USES fakes_ingestion broker_http)
