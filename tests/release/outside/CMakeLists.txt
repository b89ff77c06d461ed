# A user's project, which test_outside.py builds against an installed tree.
cmake_minimum_required(VERSION 3.18)
project(outside C CXX Fortran)
find_package(ringtrace 1 REQUIRED)
find_package(ringtrace 1 REQUIRED) # As a subproject would.
find_package(MPI REQUIRED COMPONENTS C Fortran)

function(program name source)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

program(record_c record.c ringtrace::ringtrace)
program(record_cpp record.cpp ringtrace::ringtrace)
program(record_f90 record.f90 ringtrace::fortran)
program(send_c send.c ringtrace::ringtrace MPI::MPI_C)
program(send_f90 send.f90 ringtrace::fortran MPI::MPI_Fortran)
program(read_c read.c ringtrace::reader)
program(read_cpp read.cpp ringtrace::reader)
