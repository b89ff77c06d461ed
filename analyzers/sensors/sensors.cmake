ringtrace_find(hwloc hwloc.h REQUIRED_PACKAGE libhwloc-dev)
target_link_libraries(ringtrace PRIVATE dep::hwloc rt_sensors)
