# The layers, from the bottom: base, model, views, node, cli. Each is a target that can include only
# those below it. Every C file in a layer's folder is part of it, so adding one edits no list.

# Generates `const struct <type> *const <type>_table[]`, which ends with NULL. Each C file NAME.c
# in `folder` must define `const struct <type> <type>_NAME`; `header` declares the structure.
function(ringtrace_registry target type header folder)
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
    target_sources(${target} PRIVATE "${table}")
endfunction()

# Builds `source` into a module that is loaded when it is needed, if the libraries that follow were
# found. The command itself must start without them.
function(ringtrace_command_module name source)
    foreach(library IN LISTS ARGN)
        if(library MATCHES "^dep::" AND NOT TARGET ${library})
            # The command would still load what an earlier configuration built.
            file(REMOVE "${PROJECT_BINARY_DIR}/${RINGTRACE_MODULE_DIR}/${name}.so")
            return()
        endif()
    endforeach()
    add_library(rt_${name} MODULE "${source}")
    target_include_directories(rt_${name} PRIVATE "${PROJECT_SOURCE_DIR}/analyzers")
    target_link_libraries(rt_${name} PRIVATE ${ARGN})
    set_target_properties(rt_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${RINGTRACE_MODULE_DIR}")
    add_dependencies(ringtrace rt_${name})
    install(TARGETS rt_${name} LIBRARY DESTINATION ${RINGTRACE_MODULE_DIR})
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.c)
add_executable(ringtrace ${sources})
target_include_directories(ringtrace PRIVATE .)
target_link_libraries(ringtrace PRIVATE rt_node rt_views rt_model rt_base ringtrace_reader)
ringtrace_registry(ringtrace rt_command cli/command.h cli/commands)
# The loader would make dozens of system calls to find that bin/ has no libraries.
set(search_path ${CMAKE_INSTALL_RPATH})
list(REMOVE_ITEM search_path "$ORIGIN")
set_target_properties(ringtrace PROPERTIES INSTALL_RPATH "${search_path}")
install(TARGETS ringtrace RUNTIME DESTINATION bin)

file(GLOB sources CONFIGURE_DEPENDS base/*.c)
add_library(rt_base OBJECT ${sources})
ringtrace_layer(rt_base PUBLIC base)
target_compile_definitions(rt_base PUBLIC
    RT_MODULE_DIR="${RINGTRACE_MODULE_DIR}" RT_DATA_DIR="${RINGTRACE_DATA_DIR}")
target_link_libraries(rt_base PUBLIC ringtrace_reader_headers rt_common ${CMAKE_DL_LIBS} m)

add_subdirectory(model)
add_subdirectory(views)
add_subdirectory(node)
add_subdirectory(python)
include(mpi/mpi.cmake)
