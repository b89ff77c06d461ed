#include <ringtrace.h>

int main()
{
    ringtrace::region solve("solve");
    ringtrace_counter_add("cells", 42);
}
