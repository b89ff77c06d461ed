/* A user's choice may come from the environment or from any of several files, so Open MPI is asked
 * for it. MPI_T could answer too, but loads every component, even those that the user excluded. */
#include "openmpi.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COMPONENT "monitoring"
#define ENTER_COMM "mca_common_monitoring_coll_new"
#define WORLD "ompi_mpi_comm_world"

/* From opal/mca/base/mca_base_var.h; the same in Open MPI 3, 4 and 5. */
enum {
    TYPE_INT = 0,
    TYPE_STRING = 5,
    SCOPE_READONLY = 1
};

static struct {
    int (*init_util)(int *argc, char ***argv);
    int (*finalize_util)(void);
    int (*var_register)(const char *project, const char *framework, const char *component,
                        const char *name, const char *description, int type, void *enumerator,
                        int bind, int flags, int level, int scope, void *storage);
    int (*var_deregister)(int index);
    bool held;
} opal;

static struct {
    const char *name;
    char *value; /* NULL if it was not set. */
} replaced[6];
static size_t replaced_count;
static bool alone; /* The user does not use monitoring. */

static int find_path(struct dl_phdr_info *object, size_t size, void *path)
{
    (void)size;
    const char *name = strrchr(object->dlpi_name, '/');
    if (!name || strncmp(name, path, strlen(path)) != 0)
        return 0;
    snprintf(path, PATH_MAX, "%s", object->dlpi_name);
    return 1;
}

/* In the first loaded library whose file name starts so, or in those that it needs; or NULL. */
static void *find_symbol(const char *part, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", part);
    void *library = dl_iterate_phdr(find_path, path) ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return NULL;
    void *symbol = dlsym(library, name);
    dlclose(library);
    return symbol;
}

static bool open_opal(void)
{
#define BIND(member, name) \
    (opal.member = (__typeof__(opal.member))find_symbol("/libopen-pal", name))
    opal.held = BIND(init_util, "opal_init_util") && BIND(finalize_util, "opal_finalize_util") &&
                BIND(var_register, "mca_base_var_register") &&
                BIND(var_deregister, "mca_base_var_deregister") && opal.init_util(NULL, NULL) == 0;
    return opal.held;
}

/* A parameter gets its value as it is registered. Open MPI registers it again when it needs it. */
static int register_parameter(const char *framework, const char *name, int type, void *storage)
{
    return opal.var_register("ompi", framework, name ? COMPONENT : NULL, name, NULL, type, NULL, 0,
                             0, 0, SCOPE_READONLY, storage);
}

static int read_number(const char *name)
{
    int value = 0;
    int index = register_parameter("pml", name, TYPE_INT, &value);
    int result = value;
    if (index >= 0)
        opal.var_deregister(index);
    return result;
}

static void read_text(const char *framework, const char *name, char text[PATH_MAX])
{
    char *value = NULL;
    int index = register_parameter(framework, name, TYPE_STRING, (void *)&value);
    snprintf(text, PATH_MAX, "%s", index >= 0 && value ? value : "");
    if (index >= 0)
        opal.var_deregister(index);
}

static void replace(const char *name, const char *value)
{
    const char *old = getenv(name);
    char *copy = old ? strdup(old) : NULL;
    if (old && !copy)
        return;
    replaced[replaced_count].name = name;
    replaced[replaced_count++].value = copy;
    setenv(name, value, 1);
}

/* A selection of components is "a,b" for those alone, or "^a,b" for all the others. */
static void add_to_selection(const char *variable, const char *selection)
{
    char longer[PATH_MAX + sizeof COMPONENT + 1];
    snprintf(longer, sizeof longer, "%s%s" COMPONENT, selection, *selection ? "," : "^");
    replace(variable, longer);
}

static void exclude_from(const char *framework, const char *variable)
{
    char selection[PATH_MAX];
    read_text(framework, NULL, selection);
    if (!*selection || (*selection == '^' && !strstr(selection, COMPONENT)))
        add_to_selection(variable, selection);
}

static const char *share_users_output(int enable, struct rt_openmpi_output *output)
{
    read_text("pml", "filename", output->prefix);
    if (read_number("enable_output") < 3 || !*output->prefix)
        return "Open MPI's monitoring is already in use, and writes no files; unset "
               "pml_monitoring_enable, or set pml_monitoring_enable_output=3 and a "
               "pml_monitoring_filename";
    output->users = true;
    output->separated = enable != 1;
    return NULL;
}

const char *rt_openmpi_prepare(struct rt_openmpi_output *output)
{
    if (!open_opal())
        return "this MPI cannot tell what it sends inside collectives; only Open MPI can";
    char selection[PATH_MAX];
    read_text("pml", NULL, selection);
    bool listed = strstr(selection, COMPONENT);
    if (*selection == '^' && listed)
        return "Open MPI's parameter pml excludes its monitoring; take that out";

    int enable = read_number("enable");
    const char *obstacle = enable ? share_users_output(enable, output) : NULL;
    if (obstacle)
        return obstacle;
    if (!enable) {
        alone = output->separated = true;
        replace("OMPI_MCA_pml_monitoring_enable", "2");
        replace("OMPI_MCA_pml_monitoring_enable_output", "3");
        replace("OMPI_MCA_pml_monitoring_filename", output->prefix);
        /* These two add nothing to the trace, and the first crashes on some valid collectives. */
        exclude_from("coll", "OMPI_MCA_coll");
        exclude_from("osc", "OMPI_MCA_osc");
    }
    if (*selection && *selection != '^' && !listed)
        add_to_selection("OMPI_MCA_pml", selection);
    return NULL;
}

/* Freeing a communicator looks in a table that only the coll component makes, and crashes without
 * it. Entering the world makes the table. */
static void make_table_of_comms(void)
{
    void *(*enter)(void *comm) =
        (__typeof__(enter))find_symbol("/libmca_common_monitoring", ENTER_COMM);
    if (!enter)
        enter = (__typeof__(enter))find_symbol("/libmpi", ENTER_COMM);
    void *world = dlsym(RTLD_DEFAULT, WORLD); /* The program may hold its own copy. */
    if (!world)
        world = find_symbol("/libmpi", WORLD);
    if (enter && world)
        enter(world);
}

void rt_openmpi_started(void)
{
    if (alone)
        make_table_of_comms();
    while (replaced_count) {
        char *value = replaced[--replaced_count].value;
        if (value)
            setenv(replaced[replaced_count].name, value, 1);
        else
            unsetenv(replaced[replaced_count].name);
        free(value);
    }
    if (opal.held)
        opal.finalize_util();
    opal.held = false;
}
