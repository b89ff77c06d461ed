set(headers "${PROJECT_SOURCE_DIR}/libtrace/monitoring/include")
set(link "-I${headers}" "-L${PROJECT_BINARY_DIR}/lib" "-Wl,-rpath,${PROJECT_BINARY_DIR}/lib"
    -lringtrace)
ringtrace_add_mpi_program(monitored monitored.c -Wno-stringop-overflow)
ringtrace_add_mpi_program(counters counters.c ${link}
    DEPENDS ringtrace_front "${headers}/ringtrace/monitoring.h")
ringtrace_add_tests()
