# AddressSanitizer cannot start under a limit on addresses, nor behind a preloaded library.
if(RINGTRACE_SANITIZE)
    return()
endif()

add_library(scale_machine MODULE machine.c)
set_target_properties(scale_machine PROPERTIES C_VISIBILITY_PRESET default)
ringtrace_add_tests()
