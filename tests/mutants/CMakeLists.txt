# Each patch plants one bug in one source file. mutant_NAME is cuvee with that bug; the source tree
# is never touched. Building the tests checks that every patch still applies.
file(GLOB patches CONFIGURE_DEPENDS *.patch)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${patches})
add_custom_target(mutants)

foreach(patch IN LISTS patches)
  cmake_path(GET patch STEM name)
  file(STRINGS "${patch}" file REGEX "^\\+\\+\\+ b/" LIMIT_COUNT 1)
  string(REPLACE "+++ b/" "" file "${file}")
  set(original "${PROJECT_SOURCE_DIR}/${file}")
  set(mutated "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  add_custom_command(OUTPUT "${mutated}" DEPENDS "${patch}" "${original}"
    COMMAND patch --batch --silent --fuzz=0 --reject-file=- --output "${name}.part" "${original}" "${patch}"
    COMMAND "${CMAKE_COMMAND}" -E rename "${name}.part" "${mutated}")
  add_custom_target(patch_${name} DEPENDS "${mutated}")
  add_dependencies(tests patch_${name})

  # The file's unity batch is compiled again and linked ahead of its library, whose own copy the
  # linker then has no use for.
  string(REGEX MATCH "^[^/]+/[^/]+" folder "${file}")
  string(REPLACE "/" "_" room "${folder}")
  set(batch "${original}")
  if(CMAKE_UNITY_BUILD)
    get_target_property(sources ${room} SOURCES)
    list(FIND sources "${original}" index)
    math(EXPR first "${index} - ${index} % ${CMAKE_UNITY_BUILD_BATCH_SIZE}")
    list(SUBLIST sources ${first} ${CMAKE_UNITY_BUILD_BATCH_SIZE} batch)
  endif()
  list(REMOVE_ITEM batch "${original}")
  get_target_property(libraries ${room} LINK_LIBRARIES)
  add_executable(mutant_${name} "${mutated}" ${batch} "${PROJECT_SOURCE_DIR}/tools/cuvee.cpp")
  target_link_libraries(mutant_${name} PRIVATE tools_commands ${room} ${libraries})
  target_compile_options(mutant_${name} PRIVATE -O0 -w)
  set_target_properties(mutant_${name} PROPERTIES
    EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD_BATCH_SIZE 0
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/mutants")
  add_dependencies(mutant_${name} patch_${name})
  add_dependencies(mutants mutant_${name})
endforeach()
