ringtrace_add_mpi_program(sampled sampled.c -fopenmp -ldl
    "-I${PROJECT_SOURCE_DIR}/libtrace/api/include" "-I${PROJECT_SOURCE_DIR}/libtrace/monitoring/include"
    "-L${PROJECT_BINARY_DIR}/lib"
    "-Wl,-rpath,${PROJECT_BINARY_DIR}/lib" -lringtrace DEPENDS ringtrace_front)
add_executable(filtered filtered.c)

ringtrace_add_tests(rt_unwind)
target_compile_options(test_walk PRIVATE -O2 -fomit-frame-pointer)
target_sources(test_feed PRIVATE "${PROJECT_SOURCE_DIR}/libtrace/stacks/feed.c")
target_sources(test_starved PRIVATE "${PROJECT_SOURCE_DIR}/libtrace/stacks/starved.c"
    "${PROJECT_SOURCE_DIR}/libtrace/stacks/whereabouts.c")
foreach(test test_feed test_starved)
    foreach(folder core stacks)
        ringtrace_layer(${test} PRIVATE "${PROJECT_SOURCE_DIR}/libtrace/${folder}")
    endforeach()
    target_link_libraries(${test} PRIVATE rt_formats rt_sensors)
endforeach()
