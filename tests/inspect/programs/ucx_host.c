/* Links no UCX. Fails if it finds some anyway, then runs a plugin's main, loaded as Python would.
 */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    static const char *const names[] = {"uct_md_open", "uct_iface_close", "ucp_worker_destroy",
                                        "ucs_vfs_obj_remove"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (dlsym(RTLD_DEFAULT, names[i])) {
            fprintf(stderr, "found %s\n", names[i]);
            return 1;
        }
    }
    void *plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    int (*run)(int, char **) = plugin ? (int (*)(int, char **))dlsym(plugin, "main") : NULL;
    if (!run) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    int status = run(argc - 1, argv + 1);
    dlclose(plugin);
    return status;
}
