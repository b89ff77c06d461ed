/* Commits the fault that its argument names. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    static char *volatile block;
    volatile int most = INT_MAX;
    block = malloc(1);
    if (strcmp(argv[1], "heap") == 0)
        block[1] = 0;
    if (strcmp(argv[1], "overflow") == 0)
        most += argc;
    if (strcmp(argv[1], "leak") == 0)
        for (int i = 0; i < 10; i++)
            block = malloc(1);
    return most != INT_MAX;
}
