/* Counts its first argument, holds more memory than a small rank, and with a second is killed. */
#include <ringtrace.h>
#include <signal.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static volatile char memory[48 << 20];
    for (size_t i = 0; i < sizeof memory; i += 4096)
        memory[i] = 1;
    ringtrace_counter_add("given", strtod(argv[1], NULL));
    if (argc > 2)
        raise(SIGKILL);
    return 0;
}
