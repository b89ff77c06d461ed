add_library(ringtrace_reader_headers INTERFACE)
target_include_directories(ringtrace_reader_headers INTERFACE
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(ringtrace_reader_headers INTERFACE rt_event_kinds)
install(DIRECTORY include/ DESTINATION include)
