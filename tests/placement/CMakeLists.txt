ringtrace_add_tests()
ringtrace_add_mpi_program(pairs pairs.c)
