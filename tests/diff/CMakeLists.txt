add_library(diff_statistics STATIC "${PROJECT_SOURCE_DIR}/analyzers/model/diff/statistics.c"
    "${PROJECT_SOURCE_DIR}/analyzers/model/diff/stripes.c"
    "${PROJECT_SOURCE_DIR}/analyzers/base/memory.c")
target_include_directories(diff_statistics PUBLIC "${PROJECT_SOURCE_DIR}/analyzers")
target_link_libraries(diff_statistics PUBLIC rt_common m)

ringtrace_add_tests(diff_statistics)
