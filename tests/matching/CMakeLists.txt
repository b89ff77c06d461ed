# The folder that defines ringtrace_add_mpi_program comes later in the alphabet.
foreach(family IN LISTS RINGTRACE_MPI_FAMILIES)
    foreach(name delays misuse planted)
        set(source "${CMAKE_CURRENT_SOURCE_DIR}/programs/${name}.c")
        set(program "${PROJECT_BINARY_DIR}/tests/bin/${name}.${family}")
        add_custom_command(OUTPUT "${program}"
            COMMAND "${CMAKE_COMMAND}" -E make_directory "${PROJECT_BINARY_DIR}/tests/bin"
            COMMAND "${RINGTRACE_MPICC_${family}}" -O2 -g -fno-optimize-sibling-calls
                -o "${program}" "${source}"
            DEPENDS "${source}" VERBATIM)
        add_custom_target(${name}_${family} ALL DEPENDS "${program}")
    endforeach()
endforeach()

add_executable(print_matches print_matches.c)
target_link_libraries(print_matches PRIVATE ringtrace_reader)

add_executable(print_proof print_proof.c)
target_link_libraries(print_proof PRIVATE ringtrace_reader)

add_executable(print_causes print_causes.c)
target_link_libraries(print_causes PRIVATE rt_model rt_base ringtrace_reader)

add_executable(print_shares print_shares.c)
target_link_libraries(print_shares PRIVATE ringtrace_analysis)

ringtrace_add_tests(rt_model rt_base ringtrace_reader)
