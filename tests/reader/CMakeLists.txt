add_library(rt_reader_fixture STATIC answers.c fixture.c)
target_link_libraries(rt_reader_fixture PUBLIC rt_reader rt_synth dep::cmocka)

ringtrace_add_tests(rt_core rt_reader rt_reader_fixture rt_formats dep::lz4)
