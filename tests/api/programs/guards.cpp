/* The scope guards, left by an exception. */
#include <ringtrace.h>

static void solve()
{
    ringtrace::region region("solve");
    ringtrace::timer timer("solve"); /* The start. */
    ringtrace::sampler sampler(0.1);
    ringtrace_report_sampler(stdout, RINGTRACE_REPORT_TIME, sampler);
    ringtrace_timer_read(timer);
    throw 1;
}

int main()
{
    try {
        solve();
    } catch (int) {
        ringtrace::region region("recover");
        ringtrace::timer timer("none", ringtrace::gpu{nullptr});
    }
}
