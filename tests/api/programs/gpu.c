/* Times work on the stub GPU library that its argument names, which it loads as a runtime would. */
#include <dlfcn.h>
#include <ringtrace.h>

int main(int argc, char **argv)
{
    struct ringtrace_timer timer;
    void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!library)
        return 2;
    int (*select)(int) = (int (*)(int))dlsym(library, "stub_select");
    void (*work)(int, int) = (void (*)(int, int))dlsym(library, "stub_work");
    int *capturing = dlsym(library, "stub_capturing");

    for (int ms = 1; ms <= 5; ms++) {
        select(1);
        ringtrace_timer_start_gpu(&timer, "kernel", NULL);
        work(1, ms);
        select(0);
        work(0, 100);
        double seconds = ringtrace_timer_stop(&timer);
        printf("%g on %d\n", seconds, select(0));
    }
    *capturing = 1;
    printf("%d ", ringtrace_timer_start_gpu(&timer, "graph", NULL));
    printf("%g\n", ringtrace_timer_stop(&timer));
    printf("%d events\n", *(int *)dlsym(library, "stub_events"));
    return 0;
}
