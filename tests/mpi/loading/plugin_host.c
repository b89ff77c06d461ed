/* Links no MPI. Runs the `main` of a plugin opened with RTLD_LOCAL, as Python opens its modules;
 * then says which of the further arguments a probe of the global scope finds. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *plugin = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*run)(int, char **) = plugin ? (int (*)(int, char **))dlsym(plugin, "main") : NULL;
    if (!run) {
        fprintf(stderr, "cannot run the plugin: %s\n", argc > 1 ? dlerror() : "none given");
        return 1;
    }
    int status = run(1, (char *[]){argv[0], NULL});
    for (int i = 2; i < argc; i++) {
        if (dlsym(RTLD_DEFAULT, argv[i]))
            printf("found %s\n", argv[i]);
    }
    return status;
}
