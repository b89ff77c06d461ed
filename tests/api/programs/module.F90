! Uses every part of the Fortran module, on two ranks.
program module_user
    use, intrinsic :: iso_c_binding
    use mpi
    use ringtrace
    use ringtrace_mpi
    implicit none
    type(ringtrace_timer) :: timer
    type(ringtrace_sampler) :: sampler
    type(ringtrace_statistics) :: resident
    type(ringtrace_comm_totals) :: comms(2)
    character(20) :: padded = "solve"
    character(:), allocatable :: text
    integer(c_int64_t) :: messages(0:1), bytes(0:1)
    real(c_double) :: seconds
    integer :: error, rank, mine(1), theirs(1)
    logical :: started

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call ringtrace_sampler_start(sampler, 0.1d0)
    call ringtrace_region_begin(padded)
    call ringtrace_timer_start(timer, padded, "main", "module.F90", 23)
    call ringtrace_counter_add("cells", 2)
    call ringtrace_counter_add("cells", 0.5)
    mine = rank
    call MPI_Sendrecv(mine, 1, MPI_INTEGER, 1 - rank, 0, theirs, 1, MPI_INTEGER, 1 - rank, 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    call ringtrace_timer_stop(timer, seconds, line=29, file="module.F90")
    call ringtrace_region_end("solve")
    if (.not. seconds > 0) error stop "timer"

    call ringtrace_timer_start_gpu(timer, "none", started=started)
    if (started) error stop "GPU timer"
    resident = ringtrace_sampler_read(sampler, RINGTRACE_RESIDENT_BYTES)
    if (resident%samples < 1 .or. resident%min < 1d6) error stop "sampler"
    call ringtrace_report(RINGTRACE_REPORT_CPU, output=text, text="hello", sampler=sampler)
    if (index(text, "): hello"//c_new_line) == 0) error stop "report"
    call ringtrace_sampler_stop(sampler)
    call ringtrace_report_nodes(RINGTRACE_REPORT_MEMORY, MPI_COMM_WORLD, 6)

    if (ringtrace_monitor_peers(RINGTRACE_TRAFFIC_P2P, messages, bytes) /= 2) error stop "peers"
    if (messages(1 - rank) /= 1 .or. bytes(1 - rank) /= 4) error stop "traffic"
    if (ringtrace_monitor_comms(comms) < 1) error stop "comms"
    if (comms(1)%size /= 2 .or. comms(1)%rank /= rank) error stop "world"
    if (ringtrace_monitor_flush("first ") /= 0) error stop "flush"
    call ringtrace_monitor_pause()
    call MPI_Barrier(MPI_COMM_WORLD, error)
    call ringtrace_monitor_resume()
    if (ringtrace_monitor_reset() /= 0) error stop "reset"
    call MPI_Finalize(error)
end program
