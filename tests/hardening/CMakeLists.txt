ringtrace_add_mpi_program(localized localized.c
    "-I${PROJECT_SOURCE_DIR}/libtrace/api/include" "-I${PROJECT_SOURCE_DIR}/libtrace/monitoring/include"
    "-L${PROJECT_BINARY_DIR}/lib" -lringtrace DEPENDS ringtrace_front)

ringtrace_add_tests()
