target_link_libraries(ringtrace PRIVATE dep::hwloc ${CMAKE_DL_LIBS})

# Builds `source` into a module that the command loads when it needs it, if the libraries that
# follow were found. The command itself must start without them.
function(ringtrace_command_module name source)
    get_target_property(command_sources ringtrace SOURCES)
    list(REMOVE_ITEM command_sources "${source}")
    set_target_properties(ringtrace PROPERTIES SOURCES "${command_sources}")
    foreach(library IN LISTS ARGN)
        if(NOT TARGET ${library})
            # The command would still load what an earlier configuration built.
            file(REMOVE "${PROJECT_BINARY_DIR}/${RINGTRACE_MODULE_DIR}/${name}.so")
            return()
        endif()
    endforeach()
    add_library(rt_${name} MODULE "${source}")
    target_include_directories(rt_${name} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
    target_link_libraries(rt_${name} PRIVATE ${ARGN})
    set_target_properties(rt_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${RINGTRACE_MODULE_DIR}")
    add_dependencies(ringtrace rt_${name})
    install(TARGETS rt_${name} LIBRARY DESTINATION ${RINGTRACE_MODULE_DIR})
endfunction()

ringtrace_command_module(transports "${CMAKE_CURRENT_LIST_DIR}/transports.c" dep::uct dep::ucs)
