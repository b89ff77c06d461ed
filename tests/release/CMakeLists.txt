ringtrace_add_tests()

# The tests build these against an installed tree. This only tells clang-tidy how.
add_library(outside_sources OBJECT EXCLUDE_FROM_ALL outside/read.c outside/record.c)
target_link_libraries(outside_sources PRIVATE rt_api_headers ringtrace_reader_headers)
