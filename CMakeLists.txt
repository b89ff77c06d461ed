cmake_minimum_required(VERSION 3.18)
project(ringtrace VERSION 1.0.0 DESCRIPTION "An MPI tracer" LANGUAGES C ASM)

option(RINGTRACE_TESTS "Build the tests, which need cmocka and Python" OFF)
option(RINGTRACE_WERROR "Treat compiler warnings as errors" OFF)
option(RINGTRACE_SANITIZE "For testing: build with clang's address and UB sanitizers" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT AND DEFINED ENV{HOME})
    execute_process(COMMAND test -w "${CMAKE_INSTALL_PREFIX}" RESULT_VARIABLE prefix_unwritable)
    if(prefix_unwritable)
        set(CMAKE_INSTALL_PREFIX "$ENV{HOME}/.local" CACHE PATH "Install prefix" FORCE)
    endif()
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE RINGTRACE_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
    $<$<BOOL:${RINGTRACE_WERROR}>:-Werror>)
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 12)
    # It warns of designated initializers too, where they hold a compound literal.
    add_compile_options(-Wno-missing-field-initializers)
endif()

if(RINGTRACE_SANITIZE)
    include(tests/sanitize.cmake)
endif()

# The build tree has the shape of an installed one, and each part finds the others by relative
# path, so both work from wherever they are moved.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(RINGTRACE_MODULE_DIR lib/ringtrace)
set(RINGTRACE_DATA_DIR share/ringtrace)
list(PREPEND CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/../lib")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# Otherwise CMake pads the search path with empty entries, which name the program's working folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

# Lets the users of `target`, and no one else, include the headers of `folder` by its last name:
# "formats/ring.h". This is what keeps the layers apart.
function(ringtrace_layer target scope folder)
    get_filename_component(folder "${folder}" ABSOLUTE)
    get_filename_component(name "${folder}" NAME)
    set(root "${PROJECT_BINARY_DIR}/layers/${target}-${name}")
    file(MAKE_DIRECTORY "${root}")
    file(CREATE_LINK "${folder}" "${root}/${name}" SYMBOLIC)
    target_include_directories(${target} ${scope} "$<BUILD_INTERFACE:${root}>")
endfunction()

include(scripts/cmake/dependencies.cmake)
include(scripts/cmake/wrappers.cmake)

add_subdirectory(formats)
add_subdirectory(libtrace)
add_subdirectory(reader)
add_subdirectory(analyzers)
add_subdirectory(scripts)
add_subdirectory(docs)
include(scripts/cmake/exports.cmake)
include(scripts/cmake/packages.cmake)

if(RINGTRACE_TESTS)
    set(CMAKE_BUILD_WITH_INSTALL_RPATH OFF)
    set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
    enable_testing()
    add_subdirectory(tests)
endif()
