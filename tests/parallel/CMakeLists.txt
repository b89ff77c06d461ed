add_library(parallel_mishap MODULE mishap.c)
target_compile_options(parallel_mishap PRIVATE -fvisibility=default)
if(NOT RINGTRACE_SANITIZE)
    add_library(parallel_heap MODULE heap.c)
    target_compile_options(parallel_heap PRIVATE -fvisibility=default)
endif()

ringtrace_add_tests(rt_reader rt_reader_fixture)
target_include_directories(test_readers PRIVATE "${PROJECT_SOURCE_DIR}/tests/reader")
