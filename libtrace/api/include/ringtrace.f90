! <ringtrace.h> and <ringtrace/monitoring.h> for Fortran 2003; those headers say what each call does.
! Trailing blanks are no part of a name. The optional routine, file and line say where a call is:
! with the preprocessor, pass file=__FILE__ and line=__LINE__.
module ringtrace
    use, intrinsic :: iso_c_binding
    implicit none
    private

    public :: ringtrace_region_begin, ringtrace_region_end, ringtrace_counter_add
    public :: ringtrace_timer_start, ringtrace_timer_start_gpu
    public :: ringtrace_timer_read, ringtrace_timer_stop
    public :: ringtrace_sampler_start, ringtrace_sampler_read, ringtrace_sampler_stop
    public :: ringtrace_report, ringtrace_report_gathered
    public :: ringtrace_monitor_peers, ringtrace_monitor_comms
    public :: ringtrace_monitor_pause, ringtrace_monitor_resume
    public :: ringtrace_monitor_reset, ringtrace_monitor_flush

    integer, parameter, public :: RINGTRACE_CPU_PERCENT = 0, RINGTRACE_RESIDENT_BYTES = 1, &
        RINGTRACE_VIRTUAL_BYTES = 2, RINGTRACE_GPU_PERCENT = 3, RINGTRACE_GPU_MEMORY_BYTES = 4, &
        RINGTRACE_GPU_MEMORY_PERCENT = 5, RINGTRACE_GPU_WATTS = 6, RINGTRACE_GPU_JOULES = 7
    integer, parameter, public :: RINGTRACE_REPORT_PARALLEL = 1, RINGTRACE_REPORT_BINDING = 2, &
        RINGTRACE_REPORT_THREAD = 4, RINGTRACE_REPORT_MEMORY = 8, &
        RINGTRACE_REPORT_SYSTEM_MEMORY = 16, RINGTRACE_REPORT_TIME = 32, &
        RINGTRACE_REPORT_CPU = 64, RINGTRACE_REPORT_GPU = 128, RINGTRACE_REPORT_RANK_0 = 2**30
    integer, parameter, public :: RINGTRACE_MONITOR_OFF = -1, RINGTRACE_MONITOR_ARGUMENT = -2, &
        RINGTRACE_MONITOR_LOST = -3, RINGTRACE_MONITOR_FULL = -4
    integer, parameter, public :: RINGTRACE_TRAFFIC_P2P = 0, RINGTRACE_TRAFFIC_COLLECTIVE = 1, &
        RINGTRACE_TRAFFIC_RMA_OUT = 2, RINGTRACE_TRAFFIC_RMA_IN = 3
    integer, parameter, public :: RINGTRACE_ONE_TO_ALL = 0, RINGTRACE_ALL_TO_ONE = 1, &
        RINGTRACE_ALL_TO_ALL = 2

    type, bind(C), public :: ringtrace_timer
        integer(c_int64_t) :: opaque(4) = 0
    end type

    type, public :: ringtrace_sampler
        private
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(C), public :: ringtrace_statistics
        integer(c_int64_t) :: samples
        real(c_double) :: mean, std, min, max, last
    end type

    type, bind(C), public :: ringtrace_comm_totals
        character(kind=c_char) :: name(128) ! Ends at the first NUL.
        integer(c_int64_t) :: id
        integer(c_int32_t) :: size, rank
        integer(c_int64_t) :: calls(0:2), bytes(0:2)
    end type

    interface ringtrace_counter_add
        module procedure add_double, add_float, add_int32, add_int64
    end interface

    interface
        subroutine ringtrace_monitor_pause() bind(C)
        end subroutine
        subroutine ringtrace_monitor_resume() bind(C)
        end subroutine
        integer(c_int) function ringtrace_monitor_reset() bind(C)
            import
        end function
        integer(c_int) function c_flush(phase) bind(C, name="ringtrace_monitor_flush")
            import
            character(kind=c_char), intent(in) :: phase(*)
        end function
        integer(c_int) function c_peers(traffic, messages, bytes, capacity) &
            bind(C, name="ringtrace_monitor_peers")
            import
            integer(c_int), value :: traffic
            integer(c_int64_t), intent(inout) :: messages(*), bytes(*)
            integer(c_size_t), value :: capacity
        end function
        integer(c_int) function c_comms(comms, capacity) bind(C, name="ringtrace_monitor_comms")
            import
            type(ringtrace_comm_totals), intent(inout) :: comms(*)
            integer(c_size_t), value :: capacity
        end function
        type(c_ptr) function c_constant(text) bind(C, name="ringtrace_text_constant")
            import
            character(kind=c_char), intent(in) :: text(*)
        end function
        subroutine c_begin(name) bind(C, name="ringtrace_region_begin")
            import
            type(c_ptr), value :: name
        end subroutine
        subroutine c_end(name) bind(C, name="ringtrace_region_end")
            import
            type(c_ptr), value :: name
        end subroutine
        subroutine c_add(name, amount) bind(C, name="ringtrace_counter_add")
            import
            type(c_ptr), value :: name
            real(c_double), value :: amount
        end subroutine
        subroutine c_start(timer, name, routine, file, line) bind(C, name="ringtrace_timer_start_at")
            import
            type(ringtrace_timer), intent(inout) :: timer
            type(c_ptr), value :: name, routine, file
            integer(c_int), value :: line
        end subroutine
        integer(c_int) function c_start_gpu(timer, name, stream, routine, file, line) &
            bind(C, name="ringtrace_timer_start_gpu_at")
            import
            type(ringtrace_timer), intent(inout) :: timer
            type(c_ptr), value :: name, stream, routine, file
            integer(c_int), value :: line
        end function
        real(c_double) function c_read(timer, stops, routine, file, line) &
            bind(C, name="ringtrace_timer_read_at")
            import
            type(ringtrace_timer), intent(inout) :: timer
            integer(c_int), value :: stops, line
            type(c_ptr), value :: routine, file
        end function
        type(c_ptr) function c_sampler_start(period, routine, file, line) &
            bind(C, name="ringtrace_sampler_start_at")
            import
            real(c_double), value :: period
            type(c_ptr), value :: routine, file
            integer(c_int), value :: line
        end function
        integer(c_int) function c_sampler_read(sampler, metric, gpu, statistics) &
            bind(C, name="ringtrace_sampler_read")
            import
            type(c_ptr), value :: sampler
            integer(c_int), value :: metric, gpu
            type(ringtrace_statistics), intent(out) :: statistics
        end function
        subroutine c_sampler_stop(sampler) bind(C, name="ringtrace_sampler_stop")
            import
            type(c_ptr), value :: sampler
        end subroutine
        type(c_ptr) function c_report(stream, what, text, timer, sampler, openmp, routine, file, &
                                      line) bind(C, name="ringtrace_report_at")
            import
            type(c_ptr), value :: stream, timer, sampler, routine, file
            character(kind=c_char), intent(in) :: text(*)
            integer(c_int), value :: what, openmp, line
        end function
        type(c_ptr) function c_report_nodes(stream, what, member, members, gather, comm, routine, &
                                            file, line) bind(C, name="ringtrace_report_nodes_at")
            import
            type(c_ptr), value :: stream, comm, routine, file
            integer(c_int), value :: what, member, members, line
            type(c_funptr), value :: gather
        end function
        integer(c_size_t) function c_length(text) bind(C, name="strlen")
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    ! Terminates a copy in `room`, which is one longer. Concatenating would allocate.
    type(c_ptr) function terminated(text, room)
        character(*), intent(in) :: text
        character(kind=c_char), target, intent(out) :: room(*)
        integer :: i, length
        length = len_trim(text)
        do i = 1, length
            room(i) = text(i:i)
        end do
        room(length + 1) = c_null_char
        terminated = c_loc(room(1))
    end function

    type(c_ptr) function constant(text)
        character(*), intent(in), optional :: text
        constant = c_null_ptr
        if (present(text)) constant = c_constant(trim(text)//c_null_char)
    end function

    integer(c_int) function or_zero(number)
        integer, intent(in), optional :: number
        or_zero = 0
        if (present(number)) or_zero = int(number, c_int)
    end function

    subroutine ringtrace_region_begin(name)
        character(*), intent(in) :: name
        call pass_name(c_begin, name)
    end subroutine

    subroutine ringtrace_region_end(name)
        character(*), intent(in), optional :: name
        if (present(name)) then
            call pass_name(c_end, name)
        else
            call c_end(c_null_ptr)
        end if
    end subroutine

    subroutine pass_name(action, name)
        procedure(c_begin) :: action
        character(*), intent(in) :: name
        character(kind=c_char), target :: room(len(name) + 1)
        call action(terminated(name, room))
    end subroutine

    subroutine add_double(name, amount)
        character(*), intent(in) :: name
        real(c_double), intent(in) :: amount
        character(kind=c_char), target :: room(len(name) + 1)
        call c_add(terminated(name, room), amount)
    end subroutine

    subroutine add_float(name, amount)
        character(*), intent(in) :: name
        real(c_float), intent(in) :: amount
        call add_double(name, real(amount, c_double))
    end subroutine

    subroutine add_int32(name, amount)
        character(*), intent(in) :: name
        integer(c_int32_t), intent(in) :: amount
        call add_double(name, real(amount, c_double))
    end subroutine

    subroutine add_int64(name, amount)
        character(*), intent(in) :: name
        integer(c_int64_t), intent(in) :: amount
        call add_double(name, real(amount, c_double))
    end subroutine

    subroutine ringtrace_timer_start(timer, name, routine, file, line)
        type(ringtrace_timer), intent(inout) :: timer
        character(*), intent(in) :: name
        character(*), intent(in), optional :: routine, file
        integer, intent(in), optional :: line
        character(kind=c_char), target :: room(len(name) + 1)
        call c_start(timer, terminated(name, room), constant(routine), constant(file), or_zero(line))
    end subroutine

    ! `stream` is the handle as an integer, as CUDA Fortran and OpenACC give it; 0 is the default.
    subroutine ringtrace_timer_start_gpu(timer, name, stream, started, routine, file, line)
        type(ringtrace_timer), intent(inout) :: timer
        character(*), intent(in) :: name
        integer(c_intptr_t), intent(in), optional :: stream
        logical, intent(out), optional :: started
        character(*), intent(in), optional :: routine, file
        integer, intent(in), optional :: line
        character(kind=c_char), target :: room(len(name) + 1)
        type(c_ptr) :: handle
        integer(c_int) :: done
        handle = c_null_ptr
        if (present(stream)) handle = transfer(stream, handle)
        done = c_start_gpu(timer, terminated(name, room), handle, constant(routine), &
                           constant(file), or_zero(line))
        if (present(started)) started = done /= 0
    end subroutine

    subroutine ringtrace_timer_read(timer, seconds, routine, file, line)
        type(ringtrace_timer), intent(inout) :: timer
        real(c_double), intent(out) :: seconds
        character(*), intent(in), optional :: routine, file
        integer, intent(in), optional :: line
        seconds = c_read(timer, 0_c_int, constant(routine), constant(file), or_zero(line))
    end subroutine

    subroutine ringtrace_timer_stop(timer, seconds, routine, file, line)
        type(ringtrace_timer), intent(inout) :: timer
        real(c_double), intent(out), optional :: seconds
        character(*), intent(in), optional :: routine, file
        integer, intent(in), optional :: line
        real(c_double) :: reading
        reading = c_read(timer, 1_c_int, constant(routine), constant(file), or_zero(line))
        if (present(seconds)) seconds = reading
    end subroutine

    subroutine ringtrace_sampler_start(sampler, period_seconds, routine, file, line)
        type(ringtrace_sampler), intent(out) :: sampler
        real(c_double), intent(in) :: period_seconds
        character(*), intent(in), optional :: routine, file
        integer, intent(in), optional :: line
        sampler%handle = c_sampler_start(period_seconds, constant(routine), constant(file), &
                                         or_zero(line))
    end subroutine

    function ringtrace_sampler_read(sampler, metric, gpu) result(statistics)
        type(ringtrace_sampler), intent(in) :: sampler
        integer, intent(in) :: metric
        integer, intent(in), optional :: gpu
        type(ringtrace_statistics) :: statistics
        if (c_sampler_read(sampler%handle, or_zero(metric), or_zero(gpu), statistics) == 0) &
            statistics%samples = 0
    end function

    subroutine ringtrace_sampler_stop(sampler)
        type(ringtrace_sampler), intent(inout) :: sampler
        call c_sampler_stop(sampler%handle)
        sampler%handle = c_null_ptr
    end subroutine

    ! `text` is not optional: gfortran loses the length of one that is passed on.
    subroutine deliver(report, unit, text)
        type(c_ptr), intent(in) :: report
        integer, intent(in), optional :: unit
        character(:), allocatable, intent(out) :: text
        character(kind=c_char), pointer :: letters(:)
        integer :: i, first
        call c_f_pointer(report, letters, [c_length(report)])
        allocate (character(size(letters)) :: text)
        first = 1
        do i = 1, size(letters)
            text(i:i) = letters(i)
            if (letters(i) /= c_new_line) cycle
            if (present(unit)) write (unit, "(a)") text(first:i - 1)
            first = i + 1
        end do
    end subroutine

    ! Writes the report to `unit` and gives it in `output`, if they are present. `openmp` is
    ! omp_lib's openmp_version.
    subroutine ringtrace_report(what, unit, output, text, timer, sampler, openmp, routine, file, line)
        integer, intent(in) :: what
        integer, intent(in), optional :: unit, openmp, line
        character(:), allocatable, intent(out), optional :: output
        character(*), intent(in), optional :: text, routine, file
        type(ringtrace_timer), target, intent(inout), optional :: timer
        type(ringtrace_sampler), intent(in), optional :: sampler
        character(:), allocatable :: message
        type(c_ptr) :: timer_handle, sampler_handle, report
        timer_handle = c_null_ptr
        sampler_handle = c_null_ptr
        message = c_null_char
        if (present(timer)) timer_handle = c_loc(timer)
        if (present(sampler)) sampler_handle = sampler%handle
        if (present(text)) message = trim(text)//c_null_char
        report = c_report(c_null_ptr, or_zero(what), message, timer_handle, sampler_handle, &
                          or_zero(openmp), constant(routine), constant(file), or_zero(line))
        call deliver(report, unit, message)
        if (present(output)) output = message
    end subroutine

    ! Behind ringtrace_report_nodes, which is in the module ringtrace_mpi.
    subroutine ringtrace_report_gathered(what, member, members, gather, comm, unit, output, &
                                         routine, file, line)
        integer, intent(in) :: what, member, members
        type(c_funptr), value :: gather
        type(c_ptr), value :: comm
        integer, intent(in), optional :: unit, line
        character(:), allocatable, intent(out) :: output
        character(*), intent(in), optional :: routine, file
        type(c_ptr) :: report
        report = c_report_nodes(c_null_ptr, or_zero(what), or_zero(member), or_zero(members), &
                                gather, comm, constant(routine), constant(file), or_zero(line))
        call deliver(report, unit, output)
    end subroutine

    ! The first element of each array is for rank 0.
    integer function ringtrace_monitor_peers(traffic, messages, bytes)
        integer, intent(in) :: traffic
        integer(c_int64_t), intent(inout) :: messages(:), bytes(:)
        ringtrace_monitor_peers = c_peers(or_zero(traffic), messages, bytes, &
                                          int(min(size(messages), size(bytes)), c_size_t))
    end function

    integer function ringtrace_monitor_comms(comms)
        type(ringtrace_comm_totals), intent(inout) :: comms(:)
        ringtrace_monitor_comms = c_comms(comms, int(size(comms), c_size_t))
    end function

    integer function ringtrace_monitor_flush(phase)
        character(*), intent(in) :: phase
        ringtrace_monitor_flush = c_flush(trim(phase)//c_null_char)
    end function
end module
