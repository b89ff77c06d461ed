# What is built once for each MPI is both the target and the install component `wrappers`, which can
# be added to an installed tree later. Wrappers share private structures with the rest of the tree,
# so those built from other sources, even of the same version, could crash the traced program.
set(patterns "")
foreach(layer analyzers formats libtrace reader)
    list(APPEND patterns "${layer}/*.[chS]" "${layer}/*.def")
endforeach()
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${patterns})
set(fingerprint ${RINGTRACE_MODULE_DIR}/sources.sha256)
set(built "${PROJECT_BINARY_DIR}/${fingerprint}")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${RINGTRACE_MODULE_DIR}")
add_custom_command(OUTPUT "${built}" DEPENDS ${sources}
    COMMAND "${CMAKE_COMMAND}" -E sha256sum ${sources} > "${built}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" VERBATIM)
add_custom_target(wrappers ALL DEPENDS "${built}")

install(FILES "${built}" DESTINATION ${RINGTRACE_MODULE_DIR})
install(CODE "set(built [==[${built}]==])\nset(fingerprint ${fingerprint})" COMPONENT wrappers)
install(CODE [[
    set(tree "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
    if(NOT EXISTS "${tree}/${fingerprint}")
        message(FATAL_ERROR "There is no ringtrace in ${tree} to add wrappers to. "
            "Name its folder with --prefix.")
    endif()
    file(READ "${tree}/${fingerprint}" theirs)
    file(READ "${built}" ours)
    if(NOT ours STREQUAL theirs)
        message(FATAL_ERROR "The ringtrace in ${tree} was built from other sources, so these "
            "wrappers would not fit it. Use those sources, or build and install everything again.")
    endif()
]] COMPONENT wrappers)
