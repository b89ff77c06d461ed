add_library(rt_api_headers INTERFACE)
target_include_directories(rt_api_headers INTERFACE include)
ringtrace_layer(rt_api_headers INTERFACE .)

file(GLOB sources CONFIGURE_DEPENDS core/*.c)
target_sources(rt_core PRIVATE ${sources})
target_link_libraries(rt_core PRIVATE rt_api_headers)
