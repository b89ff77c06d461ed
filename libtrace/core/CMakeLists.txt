# The recorder: one per process, which the MPI wrappers and the API share. The front library loads
# it with RTLD_LOCAL.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(rt_core SHARED ${sources})
ringtrace_layer(rt_core PUBLIC .)
set_target_properties(rt_core PROPERTIES PREFIX "" OUTPUT_NAME core
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${RINGTRACE_MODULE_DIR}")
target_link_libraries(rt_core PUBLIC rt_formats)
target_link_options(rt_core PRIVATE
    LINKER:-z,nodelete LINKER:-z,defs LINKER:-Bsymbolic-functions LINKER:--exclude-libs,ALL)

# A shared LZ4 that the recorder loaded would also be the one that the program's plugins get later,
# so take a private copy wherever the static library can go into a shared one.
get_filename_component(folder "${lz4_LIBRARY}" DIRECTORY)
if(NOT DEFINED RINGTRACE_PRIVATE_LZ4 AND EXISTS "${folder}/liblz4.a")
    set(probe "${CMAKE_CURRENT_BINARY_DIR}/lz4_probe")
    file(WRITE "${probe}.c" "int LZ4_versionNumber(void); int f(void) { return LZ4_versionNumber(); }")
    execute_process(COMMAND "${CMAKE_C_COMPILER}" -shared -fPIC -Wl,-z,text -Wl,--exclude-libs,ALL
        -o "${probe}.so" "${probe}.c" "${folder}/liblz4.a"
        RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    string(COMPARE EQUAL "${failed}" 0 works)
    set(RINGTRACE_PRIVATE_LZ4 ${works} CACHE BOOL "Link LZ4 into the recorder statically")
endif()
if(RINGTRACE_PRIVATE_LZ4)
    set(lz4 "${folder}/liblz4.a")
else()
    set(lz4 dep::lz4)
endif()
# After rt_formats on the link line, which is what needs it.
target_link_libraries(rt_core PRIVATE rt_formats ${lz4})

install(TARGETS rt_core LIBRARY DESTINATION ${RINGTRACE_MODULE_DIR})
