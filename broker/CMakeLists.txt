cuvee_room(broker/runtime USES fmt::fmt)
# For allowance.cpp, which counts what a query allocates.
target_link_options(broker_runtime INTERFACE LINKER:--wrap=_Znwm,--wrap=_ZdlPvm)

cuvee_room(broker/protocol
  USES broker_runtime absl::strings nlohmann_json::nlohmann_json
  HIDES absl::time Boost::headers PkgConfig::icu PkgConfig::re2 roaring::roaring ZLIB::ZLIB
        ${CSV_LIBRARY} ${THRIFT_LIBRARY})

cuvee_room(broker/live
  USES broker_runtime
  HIDES broker_protocol Boost::headers spdlog::spdlog Threads::Threads ${ZOOKEEPER_LIBRARY})

cuvee_room(broker/compute
  USES broker_protocol absl::flat_hash_map absl::flat_hash_set Boost::headers
  HIDES absl::time PkgConfig::icu PkgConfig::nettle PkgConfig::re2)

cuvee_room(broker/sql USES broker_compute)

cuvee_room(broker/relational USES broker_sql)

cuvee_room(broker/plan USES broker_relational)

cuvee_room(broker/catalog USES broker_protocol)

cuvee_room(broker/routing USES broker_catalog broker_compute HIDES absl::time)

cuvee_room(broker/engine USES broker_plan broker_routing)

cuvee_room(broker/service USES broker_engine HIDES absl::time)

cuvee_room(broker/standalone USES broker_service)
