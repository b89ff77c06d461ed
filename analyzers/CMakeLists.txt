# Every C file below this folder is part of the command, so adding one edits no list.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(ringtrace ${sources})
target_include_directories(ringtrace PRIVATE .)
target_compile_definitions(ringtrace PRIVATE
    RT_MODULE_DIR="${RINGTRACE_MODULE_DIR}" RT_DATA_DIR="${RINGTRACE_DATA_DIR}")
target_link_libraries(ringtrace PRIVATE ringtrace_reader rt_common dep::jansson Threads::Threads m)
install(TARGETS ringtrace RUNTIME DESTINATION bin)

# Generates `const struct <type> *const <type>_table[]`, which ends with NULL. Each C file NAME.c
# in `folder` must define `const struct <type> <type>_NAME`; `header` declares the structure.
function(ringtrace_registry type header folder)
    file(GLOB files CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.c")
    set(declarations "")
    set(entries "")
    foreach(file IN LISTS files)
        get_filename_component(name "${file}" NAME_WE)
        string(APPEND declarations "extern const struct ${type} ${type}_${name};\n")
        string(APPEND entries "    &${type}_${name},\n")
    endforeach()
    set(table "${CMAKE_CURRENT_BINARY_DIR}/${type}_table.c")
    file(GENERATE OUTPUT "${table}" CONTENT "#include \"${header}\"\n\n${declarations}
const struct ${type} *const ${type}_table[] = {\n${entries}    0,\n};\n")
    target_sources(ringtrace PRIVATE "${table}")
endfunction()

ringtrace_registry(rt_command cli/command.h commands)

# A folder that needs a registry or an optional library says so in a fragment of its own.
file(GLOB fragments CONFIGURE_DEPENDS */*.cmake)
foreach(fragment IN LISTS fragments)
    include("${fragment}")
endforeach()
