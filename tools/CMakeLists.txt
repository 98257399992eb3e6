cuvee_room(tools/host USES broker_live Threads::Threads)

cuvee_room(tools/sweep USES sim_explore)

cuvee_room(tools/commands USES sim_report HIDES sim_serve sim_whatif tools_host tools_sweep CLI11::CLI11)
cuvee_embed(tools/commands starter.yaml cuvee.schema.json)
target_compile_definitions(tools_commands PRIVATE CUVEE_VERSION="${PROJECT_VERSION}")

# Half of the start-up time would go to loading libraries that are never called.
add_link_options(LINKER:--as-needed)
if(NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  # Code that is unused or repeated would be most of an idle program's memory.
  add_link_options(LINKER:--gc-sections,--icf=safe)
  # The sanitizers bring an allocator of their own. The broker does without: under large queries,
  # mimalloc's heap for each thread more than doubles its memory.
  find_library(MIMALLOC_LIBRARY mimalloc REQUIRED)
endif()

add_executable(cuvee cuvee.cpp)
target_link_libraries(cuvee PRIVATE ${MIMALLOC_LIBRARY} tools_commands)

cuvee_room(tools/broker USES broker_standalone tools_host HIDES spdlog::spdlog)

add_executable(cuvee-broker cuvee_broker.cpp)
target_link_libraries(cuvee-broker PRIVATE tools_broker)
target_compile_definitions(cuvee-broker PRIVATE CUVEE_VERSION="${PROJECT_VERSION}")
