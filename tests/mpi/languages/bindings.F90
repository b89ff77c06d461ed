! On 3 ranks, with the interface that INTERFACE picks: 1 for mpif.h, 2 for mpi, 3 for mpi_f08.
module state
#if INTERFACE == 3
    use mpi_f08
#define HANDLE(kind) type(kind)
#elif INTERFACE == 2
    use mpi
#define HANDLE(kind) integer
#else
    include 'mpif.h'
#define HANDLE(kind) integer
#endif
    integer :: rank, error
contains
    subroutine sum_ranks()
        integer :: total(1)
        total = rank
        call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
        if (total(1) /= 3) error stop 'wrong sum'
    end subroutine

    ! Rank 2 sends 5 integers to rank 0, which names neither the source nor a status.
    subroutine send_from_bottom()
        integer, volatile :: values(8)
        integer(MPI_ADDRESS_KIND) :: address(1)
        HANDLE(MPI_Datatype) :: absolute
        HANDLE(MPI_Request) :: requests(1)
        values = merge(7, 0, rank == 2)
        if (rank == 2) then
            call MPI_Get_address(values, address(1), error)
            call MPI_Type_create_hindexed(1, [5], address, MPI_INTEGER, absolute, error)
            call MPI_Type_commit(absolute, error)
            call MPI_Ssend(MPI_BOTTOM, 1, absolute, 0, 1, MPI_COMM_WORLD, error)
            call MPI_Type_free(absolute, error)
        else if (rank == 0) then
            call MPI_Irecv(values, 8, MPI_INTEGER, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, requests(1), error)
            call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, error)
            if (sum(values) /= 35) error stop 'wrong data'
        end if
    end subroutine
end module

program bindings
    use state
    interface
        subroutine send_four() bind(C)
        end subroutine
    end interface
    integer :: i, word(1) = 0
    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call sum_ranks()
    call send_from_bottom()
    if (rank == 0) then
        do i = 1, 3
            call MPI_Send(word, 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
        end do
        call send_four()
    else if (rank == 1) then
        do i = 1, 7
            call MPI_Recv(word, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
        end do
    end if
    call MPI_Finalize(error)
end program
