/* The events that a program makes about itself, with MPI_Pcontrol and <ringtrace.h>. These numbers
 * are stored in traces and never change. */
#ifndef RINGTRACE_PROGRAM_EVENTS_H
#define RINGTRACE_PROGRAM_EVENTS_H

enum ringtrace_program_kind {
    /* A visit to a region is an instant when it begins and, once it is over, an event that spans
     * it. Both have the subject of the moment after entry: `scope` is the named region, or 0 for
     * the MPI_Pcontrol region `region`. For a named region `peer` is the thread. A visit is flagged
     * RINGTRACE_FAILED if the program did not end it itself. */
    RINGTRACE_REGION_ENTER = 32,
    RINGTRACE_REGION_VISIT = 33,
    /* Instants. `item` is the timer or counter; `value` holds the nanoseconds that the timer
     * showed, or the bits of the double that was added to the counter. */
    RINGTRACE_TIMER_READ = 34,
    RINGTRACE_COUNTER_ADD = 35
};

/* More values of enum ringtrace_name_space. Timers and counters share one series of numbers. */
enum ringtrace_program_name_space {
    RINGTRACE_NAME_ITEM = 4,
    RINGTRACE_NAME_TIMER_SITE = 5,
    RINGTRACE_NAME_TIMER_END_SITE = 6,
    RINGTRACE_NAME_TIMER_DEVICE = 7
};

#endif
