! The one report that communicates. Compile this file with the program, by its own MPI's compiler.
module ringtrace_mpi
    use, intrinsic :: iso_c_binding
    use mpi
    use ringtrace, only: ringtrace_report_gathered
    implicit none
    private
    public :: ringtrace_report_nodes

contains

    integer(c_int) function gather(comm, own, length, all) bind(C, name="")
        integer(c_int), intent(in) :: comm
        integer(c_int), value :: length
        integer(c_int8_t), intent(in) :: own(length)
        type(c_ptr), value :: all
        integer(c_int8_t), pointer :: room(:)
        integer(c_int8_t), target :: nothing(1)
        integer :: ready(1), error
        gather = 1
        ready = merge(1, 0, c_associated(all))
        call MPI_Bcast(ready, 1, MPI_INTEGER, 0, int(comm), error)
        if (error /= MPI_SUCCESS .or. ready(1) == 0) return
        room => nothing
        if (c_associated(all)) call c_f_pointer(all, room, [length])
        call MPI_Gather(own, int(length), MPI_BYTE, room(1), int(length), MPI_BYTE, 0, int(comm), &
                        error)
        if (error == MPI_SUCCESS) gather = 0
    end function

    ! Collective over `comm`, which with mpi_f08 is comm%MPI_VAL. See <ringtrace.h>.
    subroutine ringtrace_report_nodes(what, comm, unit, output, routine, file, line)
        integer, intent(in) :: what, comm
        integer, intent(in), optional :: unit, line
        character(:), allocatable, intent(out), optional :: output
        character(*), intent(in), optional :: routine, file
        character(:), allocatable :: text
        integer(c_int), target :: handle
        integer :: member, members, error
        handle = int(comm, c_int)
        call MPI_Comm_rank(comm, member, error)
        call MPI_Comm_size(comm, members, error)
        call ringtrace_report_gathered(what, member, members, c_funloc(gather), c_loc(handle), &
                                       unit, text, routine, file, line)
        if (present(output)) output = text
    end subroutine
end module
