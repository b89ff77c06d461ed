cmake_minimum_required(VERSION 3.18)
project(ringtrace VERSION 0.1.0 LANGUAGES C ASM)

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

if(RINGTRACE_SANITIZE)
    include(tests/sanitize.cmake)
endif()

# The build tree has the shape of an installed one, and each part finds the others by relative
# path, so both work from wherever they are moved.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(RINGTRACE_MODULE_DIR lib/ringtrace)
set(RINGTRACE_DATA_DIR share/ringtrace)
set(CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/../lib")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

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

# Finds a library by header and name, under CMAKE_PREFIX_PATH too, as the target dep::<name>.
# Given the Debian package that holds it, a missing library is an error; else it is optional.
function(ringtrace_find name header)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "REQUIRED_PACKAGE" "NAMES;PATH_SUFFIXES")
    if(TARGET dep::${name})
        return()
    endif()
    find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${arg_PATH_SUFFIXES})
    find_library(${name}_LIBRARY NAMES ${arg_NAMES} ${name})
    if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
        add_library(dep::${name} UNKNOWN IMPORTED GLOBAL)
        set_target_properties(dep::${name} PROPERTIES IMPORTED_LOCATION "${${name}_LIBRARY}"
            INTERFACE_INCLUDE_DIRECTORIES "${${name}_INCLUDE_DIR}")
    elseif(arg_REQUIRED_PACKAGE)
        message(FATAL_ERROR "${name} was not found. Install it (on Debian and Ubuntu: "
            "${arg_REQUIRED_PACKAGE}), or add its prefix to CMAKE_PREFIX_PATH.")
    else()
        message(STATUS "${name} was not found: building without it")
    endif()
endfunction()

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

add_subdirectory(formats)
add_subdirectory(libtrace)
add_subdirectory(reader)
add_subdirectory(analyzers)
add_subdirectory(scripts)
add_subdirectory(docs)
if(RINGTRACE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
