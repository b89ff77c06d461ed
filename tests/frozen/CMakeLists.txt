add_executable(print_trace print_trace.c)
# Only record.sh builds story.c. The linter checks it with these flags, so they have its header.
target_link_libraries(print_trace PRIVATE ringtrace_reader rt_api_headers)

ringtrace_add_tests()
