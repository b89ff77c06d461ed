# Finds the libraries, each as the target dep::<name>.

# Finds a library by header and name, under CMAKE_PREFIX_PATH too. Given the Debian package that
# holds it, a missing library is an error.
function(ringtrace_find name header)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "REQUIRED_PACKAGE" "NAMES;PATH_SUFFIXES")
    if(TARGET dep::${name})
        return()
    endif()
    find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${arg_PATH_SUFFIXES})
    find_library(${name}_LIBRARY NAMES ${name} ${arg_NAMES} NAMES_PER_DIR)
    if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
        add_library(dep::${name} UNKNOWN IMPORTED GLOBAL)
        set_target_properties(dep::${name} PROPERTIES IMPORTED_LOCATION "${${name}_LIBRARY}"
            INTERFACE_INCLUDE_DIRECTORIES "${${name}_INCLUDE_DIR}")
    elseif(arg_REQUIRED_PACKAGE)
        message(FATAL_ERROR "${name} was not found. Install it (on Debian and Ubuntu: "
            "${arg_REQUIRED_PACKAGE}), or add its prefix to CMAKE_PREFIX_PATH.")
    endif()
endfunction()

# Declares the switch RINGTRACE_WITH_<part>. All but OFF are true in an `if`.
function(ringtrace_switch part purpose)
    set(name RINGTRACE_WITH_${part})
    set(${name} AUTO CACHE STRING "${purpose}: AUTO (if found), ON or OFF")
    set_property(CACHE ${name} PROPERTY STRINGS AUTO ON OFF)
    string(TOUPPER "${${name}}" value)
    if(NOT value MATCHES "^(AUTO|ON|OFF|YES|NO|TRUE|FALSE|1|0)$")
        message(FATAL_ERROR "${name} cannot be '${${name}}': it is AUTO, ON or OFF. "
            "To say where a library is, add its prefix to CMAKE_PREFIX_PATH.")
    endif()
    set(${name} ${value} PARENT_SCOPE)
endfunction()

# Reports that an optional part is left out, which is an error if its switch asks for it.
function(ringtrace_missing part what package)
    if(NOT RINGTRACE_WITH_${part})
        message(STATUS "Building without ${what}: RINGTRACE_WITH_${part} is OFF")
    elseif(RINGTRACE_WITH_${part} STREQUAL AUTO)
        message(STATUS "Building without ${what}: it was not found")
    else()
        message(FATAL_ERROR "RINGTRACE_WITH_${part} is ON, but ${what} was not found. Install it "
            "(on Debian and Ubuntu: ${package}), or add its prefix to CMAKE_PREFIX_PATH.")
    endif()
endfunction()

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
ringtrace_find(lz4 lz4.h REQUIRED_PACKAGE liblz4-dev)
ringtrace_find(jansson jansson.h REQUIRED_PACKAGE libjansson-dev)
ringtrace_find(hwloc hwloc.h REQUIRED_PACKAGE libhwloc-dev)

ringtrace_switch(MPI "Wrappers for MPI")
ringtrace_switch(FORTRAN "The compiled Fortran module")

ringtrace_switch(LIBDW "Files and lines of call sites")
if(RINGTRACE_WITH_LIBDW)
    ringtrace_find(dw elfutils/libdwfl.h)
endif()
if(NOT TARGET dep::dw)
    ringtrace_missing(LIBDW libdw libdw-dev)
endif()

ringtrace_switch(OTF2 "export --as otf2")
if(RINGTRACE_WITH_OTF2)
    find_path(otf2_INCLUDE_DIR otf2/otf2.h)
    if(otf2_INCLUDE_DIR)
        file(STRINGS "${otf2_INCLUDE_DIR}/otf2/OTF2_GeneralDefinitions.h" otf2_is_new
            REGEX "define OTF2_VERSION_MAJOR +[3-9]")
    endif()
    if(otf2_is_new)
        ringtrace_find(otf2 otf2/otf2.h NAMES open-trace-format2) # Debian's name for it.
    endif()
endif()
if(NOT TARGET dep::otf2)
    ringtrace_missing(OTF2 "OTF2 3" libopen-trace-format2-dev)
endif()

ringtrace_switch(SCOTCH "placement")
if(RINGTRACE_WITH_SCOTCH)
    ringtrace_find(scotch scotch.h PATH_SUFFIXES scotch)
    ringtrace_find(scotcherr scotch.h PATH_SUFFIXES scotch)
endif()
if(NOT TARGET dep::scotch OR NOT TARGET dep::scotcherr)
    ringtrace_missing(SCOTCH Scotch libscotch-dev)
endif()

ringtrace_switch(UCX "The transports in devices")
if(RINGTRACE_WITH_UCX)
    ringtrace_find(uct uct/api/uct.h)
    ringtrace_find(ucs ucs/async/async_fwd.h)
endif()
if(NOT TARGET dep::uct OR NOT TARGET dep::ucs)
    ringtrace_missing(UCX UCX libucx-dev)
endif()

ringtrace_switch(FUSE "mount")
if(RINGTRACE_WITH_FUSE)
    ringtrace_find(fuse3 fuse3/fuse.h)
endif()
if(NOT TARGET dep::fuse3)
    ringtrace_missing(FUSE libfuse3 libfuse3-dev)
endif()
