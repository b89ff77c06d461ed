ringtrace_add_mpi_program(stuck stuck.c -Wno-stringop-overflow)
ringtrace_add_mpi_program(counted counted.c -rdynamic)

add_executable(stillborn stillborn.c)
target_link_libraries(stillborn PRIVATE rt_core)
set_target_properties(stillborn PROPERTIES ENABLE_EXPORTS ON)

ringtrace_add_tests()
