add_library(ringtrace_reader_headers INTERFACE)
target_include_directories(ringtrace_reader_headers INTERFACE
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(ringtrace_reader_headers INTERFACE rt_event_kinds)
install(DIRECTORY include/ DESTINATION include)

# The tests link these objects directly, to reach what the library hides.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(rt_reader OBJECT ${sources})
ringtrace_layer(rt_reader PUBLIC .)
target_link_libraries(rt_reader PUBLIC ringtrace_reader_headers rt_formats dep::lz4 m
    ${CMAKE_DL_LIBS})

if(TARGET dep::dw)
    set_source_files_properties(sites/binary.c PROPERTIES COMPILE_DEFINITIONS RT_HAVE_LIBDW)
    target_link_libraries(rt_reader PUBLIC dep::dw)
endif()

# Their switches mostly take the same few cases, which comparisons reach sooner than a table.
set_source_files_properties(matching/steps.c matching/usual.c
    PROPERTIES COMPILE_OPTIONS -fno-jump-tables)

set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
add_library(ringtrace_reader SHARED)
target_link_libraries(ringtrace_reader
    PUBLIC "$<BUILD_INTERFACE:ringtrace_reader_headers>" PRIVATE rt_reader)
target_link_options(ringtrace_reader PRIVATE "LINKER:--version-script=${exports}")
set(search_path ${CMAKE_INSTALL_RPATH})
list(REMOVE_ITEM search_path "$ORIGIN/../lib") # That is $ORIGIN again.
set_target_properties(ringtrace_reader PROPERTIES OUTPUT_NAME ringtrace-reader EXPORT_NAME reader
    INSTALL_RPATH "${search_path}"
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS "${exports}")
install(TARGETS ringtrace_reader EXPORT ringtrace-targets
    LIBRARY DESTINATION lib INCLUDES DESTINATION include)
