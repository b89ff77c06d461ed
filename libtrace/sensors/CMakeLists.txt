# What the machine can tell about itself. Both the recorder and the analyzers link it.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(rt_sensors STATIC ${sources})
ringtrace_layer(rt_sensors PUBLIC .)
target_link_libraries(rt_sensors PUBLIC rt_common Threads::Threads ${CMAKE_DL_LIBS})
