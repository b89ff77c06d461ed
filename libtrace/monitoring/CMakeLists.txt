# The recorder keeps the counters and talks to Open MPI's monitoring; the front has the stubs.
target_sources(rt_core PRIVATE comms.c counters.c internal.c openmpi.c)
target_include_directories(rt_core PRIVATE include)
target_link_libraries(rt_core PRIVATE ${CMAKE_DL_LIBS})
target_sources(ringtrace_front PRIVATE stubs.c)
target_include_directories(ringtrace_front PUBLIC
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
install(DIRECTORY include/ DESTINATION include)
