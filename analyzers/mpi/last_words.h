/* Shared by the command and its MPI modules, which link nothing of it. */
#ifndef RT_LAST_WORDS_H
#define RT_LAST_WORDS_H

#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define RT_LAST_WORDS_MOST_MS 2000

/* Waits for the launcher to empty stderr's pipe: Hydra drops what is left there at an abort. */
static inline void rt_last_words_deliver(void)
{
    int unread;
    for (int ms = 0; ms < RT_LAST_WORDS_MOST_MS; ms++) {
        if (ioctl(STDERR_FILENO, FIONREAD, &unread) != 0 || unread <= 0)
            return;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

#endif
