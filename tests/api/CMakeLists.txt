foreach(name serial gpu bench)
    add_executable(api_${name} programs/${name}.c)
    target_link_libraries(api_${name} PRIVATE
        rt_api_headers ringtrace_front Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
target_include_directories(api_bench PRIVATE "${PROJECT_SOURCE_DIR}/tests/bench/programs")

foreach(name cuda amdhip64)
    add_library(api_stub_${name} SHARED stubs/gpu_events.c)
    target_compile_options(api_stub_${name} PRIVATE -fvisibility=default -Wno-missing-prototypes)
    set_target_properties(api_stub_${name} PROPERTIES OUTPUT_NAME ${name}
        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin/gpu_events")
endforeach()
set_target_properties(api_stub_cuda PROPERTIES SOVERSION 1)
set_target_properties(api_stub_amdhip64 PROPERTIES SOVERSION 6 COMPILE_DEFINITIONS HIP)

# The other programs are built by the tests, with the commands that the manual gives.
ringtrace_add_tests()
