#include <ringtrace.h>

int main(void)
{
    ringtrace_region_begin("solve");
    ringtrace_counter_add("cells", 42);
    ringtrace_region_end("solve");
    return 0;
}
