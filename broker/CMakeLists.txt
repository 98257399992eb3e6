# docs/architecture.md says what each folder is for.

cuvee_room(broker/base
  USES fmt::fmt absl::strings nlohmann_json::nlohmann_json
  HIDES PkgConfig::icu ZLIB::ZLIB)

cuvee_room(broker/runtime USES broker_base)
# For allowance.cpp, which counts what a query allocates.
target_link_options(broker_runtime INTERFACE LINKER:--wrap=_Znwm,--wrap=_ZdlPvm)

cuvee_room(broker/zookeeper USES broker_runtime)

cuvee_room(broker/http USES broker_runtime HIDES Boost::headers)

cuvee_room(broker/live
  USES broker_zookeeper
  HIDES Boost::headers spdlog::spdlog Threads::Threads ${ZOOKEEPER_LIBRARY})

cuvee_room(broker/data USES broker_runtime absl::time HIDES Boost::headers PkgConfig::icu PkgConfig::re2)

cuvee_room(broker/wire USES broker_data HIDES Boost::headers roaring::roaring ${THRIFT_LIBRARY})

cuvee_room(broker/helix USES broker_data broker_zookeeper HIDES broker_http)

cuvee_room(broker/compute
  USES broker_wire absl::flat_hash_map absl::flat_hash_set Boost::headers
  HIDES PkgConfig::icu PkgConfig::nettle PkgConfig::re2)

cuvee_room(broker/sql USES broker_compute)

cuvee_room(broker/bind USES broker_sql)

cuvee_room(broker/leaf USES broker_bind broker_helix)

cuvee_room(broker/execute USES broker_leaf)

cuvee_room(broker/plan USES broker_execute)

cuvee_room(broker/catalog USES broker_helix)

cuvee_room(broker/routing USES broker_catalog broker_compute)

cuvee_room(broker/scatter USES broker_execute broker_routing HIDES broker_http)

cuvee_room(broker/engine USES broker_plan broker_scatter)

cuvee_room(broker/service USES broker_engine broker_http)

cuvee_room(broker/standalone USES broker_service HIDES PkgConfig::re2)
