/* Rests in a named region for ever, after leaving one inside it. */
#include <ringtrace.h>
#include <unistd.h>

int main(void)
{
    ringtrace_region_begin("outer");
    ringtrace_region_begin("second");
    ringtrace_region_begin("inner");
    ringtrace_region_end("inner");
    return pause();
}
