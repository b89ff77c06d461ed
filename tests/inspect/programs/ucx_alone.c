/* Uses UCX without MPI. Its first argument is one of:
 *   idle   links UCX, and returns;
 *   wait   opens an endpoint to itself, prints its worker's address, and waits for a line;
 *   leak   the same, but closes nothing;
 *   churn  the same, but opens and closes workers and endpoints, and forks, until the line comes.
 */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucp/api/ucp.h>
#include <unistd.h>

static void check(ucs_status_t status)
{
    if (status != UCS_OK) {
        fprintf(stderr, "UCX: %s\n", ucs_status_string(status));
        exit(1);
    }
}

static ucp_ep_h connect_to_self(ucp_worker_h worker)
{
    ucp_address_t *address;
    size_t length;
    ucp_ep_h ep;
    check(ucp_worker_get_address(worker, &address, &length));
    ucp_ep_params_t params = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS, .address = address};
    check(ucp_ep_create(worker, &params, &ep));
    ucp_worker_release_address(worker, address);
    return ep;
}

static void disconnect(ucp_worker_h worker, ucp_ep_h ep)
{
    void *request = ucp_ep_close_nbx(ep, &(ucp_request_param_t){0});
    if (!UCS_PTR_IS_PTR(request))
        return;
    while (ucp_request_check_status(request) == UCS_INPROGRESS)
        ucp_worker_progress(worker);
    ucp_request_free(request);
}

static ucp_worker_h open_worker(ucp_context_h context)
{
    ucp_worker_h worker;
    check(ucp_worker_create(context, &(ucp_worker_params_t){0}, &worker));
    return worker;
}

static void churn(ucp_context_h context)
{
    while (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) == 0) {
        ucp_worker_h worker = open_worker(context);
        for (int i = 0; i < 200; i++)
            disconnect(worker, connect_to_self(worker));
        ucp_worker_destroy(worker);
        pid_t child = fork();
        if (!child)
            _exit(0);
        waitpid(child, NULL, 0);
    }
}

__attribute__((visibility("default"))) int main(int argc, char **argv)
{
    if (argc < 2 || strcmp(argv[1], "idle") == 0)
        return 0;
    ucp_context_h context;
    ucp_params_t params = {.field_mask = UCP_PARAM_FIELD_FEATURES, .features = UCP_FEATURE_TAG};
    check(ucp_init(&params, NULL, &context));
    ucp_worker_h worker = open_worker(context);
    ucp_ep_h ep = connect_to_self(worker);
    printf("%p\n", (void *)worker);
    fflush(stdout);
    if (strcmp(argv[1], "churn") == 0)
        churn(context);
    getchar();
    if (strcmp(argv[1], "leak") == 0)
        return 0;
    disconnect(worker, ep);
    ucp_worker_destroy(worker);
    ucp_cleanup(context);
    return 0;
}
