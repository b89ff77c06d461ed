file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(transports|filesystem)\\.c$")
add_library(rt_node OBJECT ${sources})
ringtrace_layer(rt_node PUBLIC .)
target_link_libraries(rt_node PUBLIC rt_views rt_sensors)
set_source_files_properties(doctor/extras.c PROPERTIES COMPILE_DEFINITIONS
    "RT_WITH_LIBDW=$<TARGET_EXISTS:dep::dw>;RT_WITH_OTF2=$<TARGET_EXISTS:dep::otf2>")

ringtrace_command_module(transports devices/transports.c dep::uct dep::ucs)
ringtrace_command_module(filesystem inspect/filesystem.c dep::fuse3)
