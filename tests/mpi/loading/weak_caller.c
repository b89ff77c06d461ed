/* Calls a function if its weak reference finds one. With NEWER, it is a library that has it. */
#ifdef NEWER
int MPI_Buffer_flush(void);

int MPI_Buffer_flush(void)
{
    return 0;
}
#else
#include <stdio.h>

__attribute__((weak)) int MPI_Buffer_flush(void);

/* Exported, so that a library's hash table is not empty. */
int first_export, second_export, third_export;

int main(void)
{
    puts(MPI_Buffer_flush && MPI_Buffer_flush() >= 0 ? "found" : "absent");
    return 0;
}
#endif
