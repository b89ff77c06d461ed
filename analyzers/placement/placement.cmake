ringtrace_find(scotch scotch.h PATH_SUFFIXES scotch)
ringtrace_find(scotcherr scotch.h PATH_SUFFIXES scotch)
ringtrace_command_module(partition "${CMAKE_CURRENT_LIST_DIR}/partition.c"
    dep::scotch dep::scotcherr)
