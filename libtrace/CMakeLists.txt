add_subdirectory(core)
add_subdirectory(front)
add_subdirectory(mpi)
