cuvee_room(tools/commands USES sim_report HIDES CLI11::CLI11)
target_compile_definitions(tools_commands PRIVATE CUVEE_VERSION="${PROJECT_VERSION}")

add_executable(cuvee cuvee.cpp)
target_link_libraries(cuvee PRIVATE tools_commands)
