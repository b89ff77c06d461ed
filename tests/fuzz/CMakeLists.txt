# An ordinary build makes the seeds. scripts/fuzz.sh configures another, for the fuzzers.
ringtrace_add_mpi_program(fuzz_subject subject.c "-I${PROJECT_SOURCE_DIR}/libtrace/api/include"
    "-I${PROJECT_SOURCE_DIR}/libtrace/monitoring/include" "-L${PROJECT_BINARY_DIR}/lib"
    "-Wl,-rpath,${PROJECT_BINARY_DIR}/lib" -lringtrace -Wno-stringop-overflow
    DEPENDS ringtrace_front)
add_executable(write_recipe write_recipe.c)
target_link_libraries(write_recipe PRIVATE rt_formats dep::lz4)

add_library(rt_fuzz_reader SHARED EXCLUDE_FROM_ALL confine.c)
target_link_libraries(rt_fuzz_reader PUBLIC ringtrace_reader_headers PRIVATE rt_reader)
target_link_options(rt_fuzz_reader PRIVATE
    LINKER:--wrap=rt_rings_visit,--wrap=rt_ask,--wrap=rt_binary_open,--wrap=rt_workers_count
    LINKER:--wrap=rt_heartbeat_goes_on,--wrap=rt_listings_read,--wrap=rt_outbox_copy)

add_library(rt_fuzz OBJECT EXCLUDE_FROM_ALL mutate.c recipe.c target.c tour.c)
target_include_directories(rt_fuzz PUBLIC .)
target_link_libraries(rt_fuzz PUBLIC rt_fuzz_reader rt_formats dep::lz4)
add_library(rt_fuzz_unwind OBJECT EXCLUDE_FROM_ALL unwind.c)
target_link_libraries(rt_fuzz_unwind PUBLIC rt_unwind)
if(NOT CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
    return()
endif()

# The command's own objects are linked in, so libFuzzer must not bring a `main`.
string(REGEX REPLACE "asan([^/]*)\\.so$" "fuzzer_no_main\\1.a" fuzzer
    "${RINGTRACE_SANITIZER_RUNTIME}")
get_target_property(libraries ringtrace LINK_LIBRARIES)
list(REMOVE_ITEM libraries ringtrace_reader)
add_custom_target(fuzzers)
add_executable(fuzz_unwind)
target_link_libraries(fuzz_unwind PRIVATE rt_fuzz_unwind ${fuzzer} stdc++ m)
add_dependencies(fuzzers fuzz_unwind)
foreach(name trace merged ring prof)
    string(TOUPPER ${name} kind)
    file(GENERATE OUTPUT ${name}.c CONTENT
        "#include \"recipe.h\"\nconst enum rt_recipe_kind rt_fuzz_kind = RT_RECIPE_${kind};\n")
    add_executable(fuzz_${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.c" $<TARGET_OBJECTS:ringtrace>)
    target_link_libraries(fuzz_${name} PRIVATE rt_fuzz ${libraries} ${fuzzer} stdc++)
    target_link_options(fuzz_${name} PRIVATE LINKER:--wrap=main,--wrap=rt_restart)
    add_dependencies(fuzzers fuzz_${name})
endforeach()
