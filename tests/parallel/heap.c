/* Preloaded into one rank. Writes the most bytes that it held from malloc, beyond those of MPI's
 * start, to the file "heap". */
#include <dlfcn.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
void __libc_free(void *block);

static atomic_long held, most;

static void *count_in(void *block)
{
    long size = (long)malloc_usable_size(block), now = atomic_fetch_add(&held, size) + size;
    for (long before = most; now > before && !atomic_compare_exchange_weak(&most, &before, now);)
        ;
    return block;
}

void *malloc(size_t size)
{
    return count_in(__libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
    return count_in(__libc_calloc(count, size));
}

void *realloc(void *old, size_t size)
{
    held -= (long)malloc_usable_size(old);
    return count_in(__libc_realloc(old, size));
}

void free(void *block)
{
    held -= (long)malloc_usable_size(block);
    __libc_free(block);
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */

/* On a large machine, MPI's look at the hardware may take more than all that follows. */
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided);
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    __typeof__(MPI_Init_thread) *start;
    *(void **)&start = dlsym(RTLD_DEFAULT, "PMPI_Init_thread");
    int status = start(argc, argv, required, provided);
    held = most = 0;
    return status;
}

__attribute__((destructor)) static void tell(void)
{
    FILE *file = fopen("heap", "we");
    if (file) {
        fprintf(file, "%ld\n", (long)most);
        fclose(file);
    }
}
