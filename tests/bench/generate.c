/* Writes the trace of a made-up solver of any size, and prints its totals as JSON. */
#include "synthetic/solver.h"

#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MANY_RANKS 20000

static const char usage[] =
    "usage: bench_generate TRACE [OPTION]...\n"
    "\n"
    "Each step exchanges halos with six neighbours in region 1, and has two MPI_Allreduce in\n"
    "region 2. Every tenth adds MPI_Bcast, MPI_Allgather, MPI_Alltoall, a timer, a counter and\n"
    "samples. That is about 32 events, for each rank and step.\n"
    "\n"
    "  --ranks N         default: 64\n"
    "  --per-node N      ranks on each node; default: 32\n"
    "  --steps N         default: 100\n"
    "  --samples N       of each rank's stack, from 3,600 call paths; default: none\n"
    "  --level LEVEL     trace (the default), profile or counts\n"
    "  --block-events N  the most in a block; default: 16384\n"
    "  --files EACH      node, as a run writes them; or process, the default\n"
    "  --stuck           it then deadlocks, in MPI_Recv and MPI_Allreduce, and is killed\n"
    "  --run ID          default: synth\n";

static uint32_t count_of(const char *option, uint32_t most)
{
    char *end;
    long long count = strtoll(optarg, &end, 10);
    if (*end || count < 1 || count > most)
        errx(2, "--%s must be a number from 1 to %u, not \"%s\"", option, most, optarg);
    return (uint32_t)count;
}

static struct rt_solver parse_arguments(int argc, char **argv)
{
    static const struct option options[] = {
        {"ranks", required_argument, NULL, 'r'},
        {"per-node", required_argument, NULL, 'p'},
        {"steps", required_argument, NULL, 's'},
        {"block-events", required_argument, NULL, 'b'},
        {"level", required_argument, NULL, 'l'},
        {"run", required_argument, NULL, 'i'},
        {"help", no_argument, NULL, 'h'},
        {"samples", required_argument, NULL, 'm'},
        {"files", required_argument, NULL, 'f'},
        {"stuck", no_argument, NULL, 'k'},
        {0},
    };
    struct rt_solver solver = {{.size = 64, .level = "trace"}, 32, .steps = 100};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'r') {
            solver.options.size = count_of("ranks", 1 << 24);
        } else if (option == 'p') {
            solver.ranks_per_node = count_of("per-node", 1 << 24);
        } else if (option == 's') {
            solver.steps = count_of("steps", INT32_MAX);
        } else if (option == 'm') {
            solver.samples = count_of("samples", 1 << 24);
        } else if (option == 'b') {
            solver.options.block_events = count_of("block-events", RT_BLOCK_MAX_EVENTS);
        } else if (option == 'l') {
            solver.options.level = optarg;
        } else if (option == 'f' && (!strcmp(optarg, "node") || !strcmp(optarg, "process"))) {
            solver.node_files = *optarg == 'n';
        } else if (option == 'k') {
            solver.stuck = true;
        } else if (option == 'i') {
            solver.options.run = optarg;
        } else {
            fputs(usage, option == 'h' ? stdout : stderr);
            exit(option == 'h' ? 0 : 2);
        }
    }
    const char *level = solver.options.level;
    if (strcmp(level, "trace") != 0 && strcmp(level, "profile") != 0 &&
        strcmp(level, "counts") != 0)
        errx(2, "--level must be trace, profile or counts, not \"%s\"", level);
    if (optind != argc - 1)
        errx(2, "name one folder for the trace; see --help");
    solver.options.trace = argv[optind];
    return solver;
}

/* Every `step`th node's ranks. */
static void write_nodes(struct rt_solver solver, uint32_t node, uint32_t step,
                        struct rt_solver_totals *totals)
{
    uint32_t ranks = solver.options.size, each = solver.ranks_per_node;
    for (; node <= (ranks - 1) / each; node += step) {
        solver.options.node = solver.node_files ? rt_synth_node_open() : NULL;
        for (uint32_t rank = node * each; rank < ranks && rank / each == node; rank++)
            rt_solver_write(&solver, rank, totals);
        if (solver.node_files)
            rt_synth_node_close(solver.options.node);
    }
}

/* With a process for each core, if there are many ranks. */
static struct rt_solver_totals write_all(const struct rt_solver *solver)
{
    struct rt_solver_totals sum = {0};
    long cores = solver->options.size < MANY_RANKS ? 1 : sysconf(_SC_NPROCESSORS_ONLN);
    uint32_t writers = cores < 1 ? 1 : (uint32_t)cores;
    struct share {
        _Alignas(128) struct rt_solver_totals totals;
    } *shares = mmap(NULL, writers * sizeof *shares, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shares == MAP_FAILED)
        err(1, "mmap");
    for (uint32_t i = 1; i < writers; i++) {
        pid_t child = fork();
        if (child < 0)
            err(1, "fork");
        if (!child) {
            write_nodes(*solver, i, writers, &shares[i].totals);
            _exit(0);
        }
    }
    write_nodes(*solver, 0, writers, &shares->totals);
    for (int status; wait(&status) > 0;)
        if (status)
            errx(1, "a writer failed");
    for (const struct share *share = shares; share < shares + writers; share++) {
        sum.events += share->totals.events;
        sum.calls += share->totals.calls;
        sum.p2p_messages += share->totals.p2p_messages;
        sum.p2p_bytes += share->totals.p2p_bytes;
        sum.collective_messages += share->totals.collective_messages;
        sum.collective_bytes += share->totals.collective_bytes;
    }
    return sum;
}

int main(int argc, char **argv)
{
    struct rt_solver solver = parse_arguments(argc, argv);
    uint32_t ranks = solver.options.size;
    rt_solver_choose_grid(&solver);
    struct rt_solver_totals totals = write_all(&solver);
    printf("{\"ranks\": %u, \"nodes\": %u, \"grid\": [%u, %u, %u], \"events\": %" PRIu64
           ", \"calls\": %" PRIu64 ", \"p2p_messages\": %" PRIu64 ", \"p2p_bytes\": %" PRIu64
           ", \"collective_messages\": %" PRIu64 ", \"collective_bytes\": %" PRIu64 "}\n",
           ranks, (ranks - 1) / solver.ranks_per_node + 1, solver.grid[0], solver.grid[1],
           solver.grid[2], totals.events, totals.calls, totals.p2p_messages, totals.p2p_bytes,
           totals.collective_messages, totals.collective_bytes);
    return 0;
}
