#include "node/launch/child.h"

#include "base/memory.h"
#include "node/launch/witness.h"
#include "views/output/message.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define CANNOT_EXECUTE 126
#define NOT_FOUND 127
#define KILLED 128

static int explain(char *const *command, int cause)
{
    if (cause == ENOENT && !strchr(command[0], '/'))
        rt_error("cannot run '%s': it is not in PATH%s", command[0],
                 access(command[0], F_OK) == 0 ? "; put ./ before its name" : "");
    else
        rt_error("cannot run '%s': %s", command[0], strerror(cause));
    return cause == ENOENT ? NOT_FOUND : CANNOT_EXECUTE;
}

int rt_child_exec(char *const *command)
{
    execvp(command[0], command);
    return explain(command, errno);
}

/* Signals that stop a process keep their default action, so that a shell sees the job stop. */
static void fill_watched(sigset_t *set)
{
    static const int numbers[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                  SIGUSR2, SIGALRM, SIGABRT, SIGXCPU, SIGURG,  SIGPIPE};
    sigemptyset(set);
    for (size_t i = 0; i < RT_LENGTH(numbers); i++)
        sigaddset(set, numbers[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(set, number);
}

static int wait_and_forward(pid_t child, const sigset_t *watched, const struct rt_witness *witness)
{
    int status;
    while (waitpid(child, &status, WNOHANG) != child) {
        int number = sigwaitinfo(watched, NULL);
        if (number < 0 || number == SIGCHLD)
            continue;
        if (!rt_witness_saw(witness, number) || getpgid(child) != getpgrp())
            kill(child, number);
    }
    return status;
}

struct inherited {
    sigset_t mask;
    struct sigaction on_child;
};

/* An error number on `failure`, which closes on exec, tells a failed start from a command's own
 * 127. It runs in its parent's memory, and so makes only system calls. */
static _Noreturn void become_command(char *const *command, const struct inherited *inherited,
                                     int failure)
{
    /* SIGKILL cannot be passed on, and must not leave the job running unseen. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigaction(SIGCHLD, &inherited->on_child, NULL);
    sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
    execvp(command[0], command);
    _exit(write(failure, &errno, sizeof errno) > 0 ? NOT_FOUND : CANNOT_EXECUTE);
}

/* A copy of this process's memory would cost half a millisecond, and posix_spawn cannot ask for a
 * signal at the parent's death. */
static __attribute__((noinline)) pid_t start_command(char *const *command,
                                                     const struct inherited *inherited, int failure)
{
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0)
        become_command(command, inherited, failure); /* NOLINT(clang-analyzer-unix.Vfork) */
    return child;
}

struct rt_child_end rt_child_run(char *const *command)
{
    sigset_t watched;
    struct inherited inherited;
    fill_watched(&watched);
    sigprocmask(SIG_BLOCK, &watched, &inherited.mask);
    /* While SIGCHLD is ignored, the kernel discards the child's status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited.on_child);

    char *const *last = command;
    while (last[1])
        last++;
    struct rt_witness witness = rt_witness_start(*last);

    int failure[2];
    pid_t child =
        pipe2(failure, O_CLOEXEC) == 0 ? start_command(command, &inherited, failure[1]) : -1;
    if (child < 0) {
        rt_error("cannot start '%s': %s", command[0], strerror(errno));
        rt_witness_stop(&witness);
        return (struct rt_child_end){.status = CANNOT_EXECUTE};
    }

    int cause;
    close(failure[1]);
    struct rt_child_end end = {.started = read(failure[0], &cause, sizeof cause) != sizeof cause};
    close(failure[0]);
    int status = wait_and_forward(child, &watched, &witness);
    rt_witness_stop(&witness);
    end.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    end.status = !end.started ? explain(command, cause)
                 : end.signal ? KILLED + end.signal
                              : WEXITSTATUS(status);
    return end;
}

void rt_child_imitate(struct rt_child_end end)
{
    if (end.signal) {
        /* A core file of ours would replace the program's. */
        prctl(PR_SET_DUMPABLE, 0);
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, end.signal);
        signal(end.signal, SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &only, NULL);
        raise(end.signal);
    }
    exit(end.status);
}
