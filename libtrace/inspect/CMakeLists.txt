# Nothing here needs UCX to build: it is found in the traced process.
target_sources(rt_core PRIVATE gate.c service.c socket.c walk.c)
ringtrace_layer(rt_core PRIVATE .)
target_sources(ringtrace_front PRIVATE stubs.c)
ringtrace_layer(ringtrace_front PRIVATE .)
