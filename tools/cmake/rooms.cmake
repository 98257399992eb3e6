# cuvee_room(broker/sql USES ... [HIDES ...]) makes the folder a library named broker_sql. The
# folders inside it are parts of that library.
#
# The source root is on no include path. Each room publishes a folder that holds a link to itself
# alone, so including a room that is not named here, directly or through USES, does not compile.
# HIDES lists libraries that only the room's own source files see.
function(cuvee_room folder)
  cmake_parse_arguments(ROOM "" "" "USES;HIDES" ${ARGN})
  string(REPLACE "/" "_" target "${folder}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")

  set(door "${PROJECT_BINARY_DIR}/include/${target}")
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY "${door}/${parent}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${door}/${folder}" SYMBOLIC)

  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC "${door}")
  target_link_libraries(${target} PUBLIC ${ROOM_USES} PRIVATE ${ROOM_HIDES})
endfunction()

# cuvee_embed(sim/report page.css ...) makes each of the room's files a string literal, for
#   constexpr std::string_view style =
#   #include "embedded/page.css.inc"
#   ;
function(cuvee_embed folder)
  string(REPLACE "/" "_" target "${folder}")
  set(door "${PROJECT_BINARY_DIR}/include/${target}")
  foreach(file IN LISTS ARGN)
    set(source "${PROJECT_SOURCE_DIR}/${folder}/${file}")
    cmake_path(GET file FILENAME name)
    file(READ "${source}" text)
    file(CONFIGURE OUTPUT "${door}/embedded/${name}.inc" CONTENT "R\"embedded(@text@)embedded\"" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
  endforeach()
endfunction()
