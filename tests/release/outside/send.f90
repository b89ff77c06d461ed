program send
    use mpi
    use ringtrace
    integer :: error, rank, numbers(3) = 0
    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call ringtrace_region_begin("solve")
    if (rank == 0) then
        call MPI_Send(numbers, 3, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
    else
        call MPI_Recv(numbers, 3, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    end if
    call ringtrace_region_end("solve")
    call MPI_Finalize(error)
end program
