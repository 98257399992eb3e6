# Tests run from the source root, and name their files from there.
cuvee_room(tests/support USES sim_kernel broker_helix broker_http fakes_rows GTest::gmock rapidcheck)

add_custom_target(tests)

# cuvee_tests(NAME LIBRARY...) builds test_NAME from the folders of that name under unit/,
# property/ and live/.
function(cuvee_tests name)
  file(GLOB sources CONFIGURE_DEPENDS unit/${name}/*.cpp property/${name}/*.cpp live/${name}/*.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE tests_support GTest::gmock_main ${ARGN})
  # Optimising tests costs more time than running them.
  target_compile_options(test_${name} PRIVATE -O0)
  add_dependencies(tests test_${name})
  add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endfunction()

cuvee_tests(runtime broker_live PkgConfig::re2)

cuvee_tests(protocol)

cuvee_tests(query broker_plan fakes_server)

cuvee_tests(sqlite sim_explore)
target_sources(test_sqlite PRIVATE unit/query/rig.cpp)
# The linker would take its unoptimised copies of templates for the libraries too, and halve the speed.
target_compile_options(test_sqlite PRIVATE $<$<CONFIG:Release>:-O2>)

cuvee_tests(functions sim_report)

cuvee_tests(zookeeper fakes_zookeeper broker_live)

cuvee_tests(server fakes_server fakes_zookeeper)

cuvee_tests(controller fakes_controller fakes_server fakes_zookeeper)

cuvee_tests(broker broker_service fakes_zookeeper)

cuvee_tests(standalone broker_standalone)

cuvee_tests(check sim_check)

cuvee_tests(format sim_federation PkgConfig::re2)

cuvee_tests(scenario tools_commands)

cuvee_tests(openapi sim_serve)

cuvee_tests(explore tools_sweep)

cuvee_room(tests/fuzz HIDES tests_support broker_plan broker_standalone fakes_server sim_federation PkgConfig::re2)
target_sources(tests_fuzz PRIVATE unit/query/rig.cpp)
target_include_directories(tests_fuzz PRIVATE unit/query)
cuvee_tests(fuzz tests_fuzz)
# Only the fuzz preset has libFuzzer's main; elsewhere its hooks are compiled all the same.
add_library(fuzz_hooks OBJECT fuzz_program/main.cpp)
target_link_libraries(fuzz_hooks PUBLIC tests_fuzz fmt::fmt)
add_dependencies(tests fuzz_hooks)
add_executable(cuvee-fuzz)
target_link_libraries(cuvee-fuzz PRIVATE fuzz_hooks -fsanitize=fuzzer)

# cuvee_pytests(FOLDER) runs that folder with the built programs, in the venv that tools/dev makes.
function(cuvee_pytests folder)
  cmake_path(GET folder FILENAME name)
  add_custom_target(test_${name} DEPENDS cuvee cuvee-broker)
  add_dependencies(tests test_${name})
  add_test(NAME ${name} COMMAND "${PROJECT_SOURCE_DIR}/build/venv/bin/pytest" -q tests/${folder}
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "CUVEE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endfunction()

cuvee_pytests(programs/corpus)
cuvee_pytests(programs/determinism)
cuvee_pytests(programs/files)
cuvee_pytests(programs/pages)
cuvee_pytests(programs/settings)
cuvee_pytests(programs/sweep)
cuvee_pytests(live/serving)
cuvee_pytests(live/process)
cuvee_pytests(live/limits)
cuvee_pytests(programs/package)
cuvee_pytests(live/examples)
cuvee_pytests(live/load)
# At full rate, a build with sanitizers would give nothing but timeouts.
set_property(TEST load APPEND PROPERTY ENVIRONMENT "CUVEE_LOAD_PAUSE=$<IF:$<CONFIG:Debug>,4,0.05>")
cuvee_pytests(live/scenarios)
# Their deadlines leave no room for another test on a small machine.
set_tests_properties(load scenarios PROPERTIES RUN_SERIAL TRUE)

add_subdirectory(mutants)
