# find_package(ringtrace) gives the targets ringtrace::ringtrace and ringtrace::reader, and in a
# project that has enabled Fortran, ringtrace::fortran.
include("${CMAKE_CURRENT_LIST_DIR}/ringtrace-targets.cmake")

# A .mod file suits one compiler, so the project's own compiles the module.
if(CMAKE_Fortran_COMPILER_LOADED AND NOT TARGET ringtrace::fortran)
    get_target_property(_ringtrace_include ringtrace::ringtrace INTERFACE_INCLUDE_DIRECTORIES)
    set(_ringtrace_modules "${CMAKE_CURRENT_BINARY_DIR}/ringtrace_fortran")
    add_library(ringtrace_fortran STATIC EXCLUDE_FROM_ALL "${_ringtrace_include}/ringtrace.f90")
    set_target_properties(ringtrace_fortran PROPERTIES
        Fortran_MODULE_DIRECTORY "${_ringtrace_modules}" POSITION_INDEPENDENT_CODE ON)
    target_include_directories(ringtrace_fortran INTERFACE "${_ringtrace_modules}")
    target_link_libraries(ringtrace_fortran PRIVATE ringtrace::ringtrace)
    add_library(ringtrace::fortran ALIAS ringtrace_fortran)
    unset(_ringtrace_include)
    unset(_ringtrace_modules)
endif()
