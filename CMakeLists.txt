cmake_minimum_required(VERSION 3.25)
project(cuvee VERSION 0.1.0 LANGUAGES CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 19)
  message(FATAL_ERROR "cuvee needs clang 19 or later: g++ 12 miscompiles temporaries in co_await. "
                      "Build with tools/dev, or with cmake --preset release.")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# Fused multiply-add would make answers, and so traces, differ between builds.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -ffp-contract=off)

include(tools/cmake/libraries.cmake)
include(tools/cmake/rooms.cmake)

add_subdirectory(broker)
add_subdirectory(fakes)
add_subdirectory(sim)
add_subdirectory(tools)

include(tools/cmake/package.cmake)

enable_testing()
add_subdirectory(tests EXCLUDE_FROM_ALL)
