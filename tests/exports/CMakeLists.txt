ringtrace_add_mpi_program(marked marked.c "-I${PROJECT_SOURCE_DIR}/libtrace/api/include"
    "-I${PROJECT_SOURCE_DIR}/libtrace/monitoring/include"
    "$<TARGET_LINKER_FILE:ringtrace_front>" "-Wl,-rpath,$<TARGET_FILE_DIR:ringtrace_front>"
    DEPENDS ringtrace_front)

ringtrace_add_tests()
