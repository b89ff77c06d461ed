/* The stacks of samples for any answer, and what their frames mean to a user. */
#ifndef RT_MODEL_FRAMES_H
#define RT_MODEL_FRAMES_H

#include "model/core/trace.h"

#include <ringtrace/live.h>
#include <ringtrace/stacks.h>

#define RT_STATE_COUNT 6
#define RT_STATE_INDEX(state) ((state)-RINGTRACE_STATE_RUNNING)

/* "running", "mpi", "io", "starved", "asleep" or "thread-wait"; NULL for any other kind. */
const char *rt_state_name(unsigned kind);

/* True for `asleep` and `thread-wait`: the thread had nothing to do. */
bool rt_state_is_waiting(unsigned kind);

/* Why no selected rank has samples, as a sentence with the way out; NULL if some have. */
const char *rt_stacks_absence(const struct rt_trace *trace);

/* True if all selected ranks have them, for running threads too. */
bool rt_stacks_are_whole(const struct rt_trace *trace);

/* Stands for a stack that is not known. Its function is "[no stack]"; both have no index. */
extern const struct ringtrace_stack rt_no_stack;

struct rt_stacks;

/* Never NULL. */
struct rt_stacks *rt_stacks_open(const struct rt_trace *trace);

/* The same without lines and inlined functions, for what must be quick. */
struct rt_stacks *rt_stacks_open_names(const struct rt_trace *trace);

/* The blamed frame of the main thread's newest sample outside MPI; NULL if that is not known. */
const struct ringtrace_stack *rt_stacks_newest(struct rt_stacks *stacks,
                                               const struct ringtrace_present *present);

/* Any thread may call these three, which take a lock. A sample's stack is never NULL. */
const struct ringtrace_stack *rt_stacks_find(struct rt_stacks *stacks,
                                             const struct ringtrace_subject *sample);
/* Of a sample's `peer`. Its name is "", and its id 0, if they are not known. */
struct ringtrace_sampled_thread
rt_stacks_thread(struct rt_stacks *stacks, const struct ringtrace_process *process, int32_t thread);
/* Saves memory, when a process is done with. */
void rt_stacks_forget(struct rt_stacks *stacks, const struct ringtrace_process *process);

/* All readers call it together, once they have found their stacks. Unless they see the binaries as
 * rank 0 does, it refuses the work in shares, which rank 0 then does alone. */
bool rt_stacks_agree(struct rt_stacks *stacks, const struct rt_trace *trace,
                     struct ringtrace_share *share);

/* A reader puts the stacks that it has found in its answer, and a thread that used its caller's
 * puts NULL. Once the caller has got them, and until it gets the next, the third gives its own
 * frame, file or function for that share's; NULL stays NULL. */
struct rt_message;
void rt_stacks_put(struct rt_stacks *stacks, struct rt_message *message);
void rt_stacks_get(struct rt_stacks *stacks, struct rt_message *message);
const void *rt_stacks_adopted(const struct rt_stacks *stacks, const void *theirs);

/* Puts or gets only what a reader could not read, for the warning. The stacks may be NULL. */
void rt_stacks_carry_failure(struct rt_stacks *stacks, struct rt_message *message);

/* Warns of the selected ranks that lack stacks. */
void rt_stacks_warn(const struct rt_stacks *stacks, const struct rt_trace *trace);

/* Does that, and notes the binaries that could not be read. These two take NULL. */
void rt_stacks_report(const struct rt_stacks *stacks, const struct rt_trace *trace);
void rt_stacks_close(void *stacks);

/* True for the kernel, the C library, the runtime of a language or of OpenMP, and the unknown. */
bool rt_function_is_runtime(const struct ringtrace_function *function);

/* The frame that a user would blame: the innermost that is none of those. That may be an MPI call,
 * or in a library such as BLAS, where one with a name is preferred. If there is none, the innermost
 * that has a module. Its `function`, `file` and `line` say where. */
const struct ringtrace_stack *rt_stack_blamed(const struct ringtrace_stack *stack);

/* The function whose machine code ran: an inlined one counts for its caller. So it is the same with
 * and without the binary, as two runs must be to be compared. */
const struct ringtrace_stack *rt_stack_outlined(const struct ringtrace_stack *stack);

/* True if any frame is in an executable or a user's script, and not all in libraries. */
bool rt_stack_has_program(const struct ringtrace_stack *stack);
bool rt_stack_has_openmp(const struct ringtrace_stack *stack);

/* True inside printf, scanf, or their like in Fortran's or C++'s runtime. */
bool rt_stack_formats(const struct ringtrace_stack *stack);

/* True for the C library's frames that lie outside `main`, or a thread's own function. */
bool rt_stack_is_prelude(const struct ringtrace_stack *stack);

/* "grid.f90:212", to be freed; NULL if the line is not known. */
char *rt_stack_spell_line(const struct ringtrace_stack *stack);

/* The module's file name without its folder, or NULL. */
const char *rt_function_module_name(const struct ringtrace_function *function);

/* By name, then module. The indexes depend on which thread came first, so never sort by those. */
int rt_function_compare(const struct ringtrace_function *left,
                        const struct ringtrace_function *right);

#endif
