ringtrace_find(fuse3 fuse3/fuse.h)
ringtrace_command_module(filesystem "${CMAKE_CURRENT_LIST_DIR}/filesystem.c" dep::fuse3)
