ringtrace_find(ucp ucp/api/ucp.h)
if(TARGET dep::ucp AND TARGET dep::ucs)
    add_executable(ucx_alone programs/ucx_alone.c)
    add_library(ucx_plugin MODULE programs/ucx_alone.c)
    target_link_libraries(ucx_alone PRIVATE dep::ucp dep::ucs)
    target_link_libraries(ucx_plugin PRIVATE dep::ucp dep::ucs)
endif()
add_executable(ucx_host programs/ucx_host.c)
target_link_libraries(ucx_host PRIVATE ${CMAKE_DL_LIBS})

# ../mpi, which defines the function, is read after this folder.
set(programs "")
foreach(family IN LISTS RINGTRACE_MPI_FAMILIES)
    set(program "${PROJECT_BINARY_DIR}/tests/bin/waiter.${family}")
    set(source "${CMAKE_CURRENT_SOURCE_DIR}/programs/waiter.c")
    add_custom_command(OUTPUT "${program}"
        COMMAND "${CMAKE_COMMAND}" -E make_directory "${PROJECT_BINARY_DIR}/tests/bin"
        COMMAND "${RINGTRACE_MPICC_${family}}" -g -o "${program}" "${source}"
        DEPENDS "${source}" VERBATIM)
    list(APPEND programs "${program}")
endforeach()
add_custom_target(mpi_program_waiter ALL DEPENDS ${programs})

ringtrace_add_tests(rt_reader)
