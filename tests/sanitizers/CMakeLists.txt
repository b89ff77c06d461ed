add_executable(faulty faulty.c)
if(RINGTRACE_SANITIZE)
    ringtrace_add_tests()
endif()
