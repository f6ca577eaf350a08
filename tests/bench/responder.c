/* A FastCGI program that does nothing: the floor under any other. It answers /SIZE with that many
 * bytes, on as many threads as Saferoom's programs use. */
#include <fcgiapp.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_BODY = 4 << 20,
    LIGHTTPD_THREADS = 8
};

static char body[LARGEST_BODY];

static void *respond(void *unused)
{
    FCGX_Request request;

    FCGX_InitRequest(&request, 0, 0);
    while (FCGX_Accept_r(&request) == 0) {
        long size = strtol(FCGX_GetParam("REQUEST_URI", request.envp) + 1, NULL, 10);
        int length = size > 0 && size <= LARGEST_BODY ? (int)size : 0;

        FCGX_FPrintF(request.out, "Content-Type: text/html\r\nContent-Length: %d\r\n\r\n", length);
        FCGX_PutStr(body, length, request.out);
    }
    return unused;
}

int main(void)
{
    const char *server = getenv("SAFEROOM_SERVER");
    int threads = server && strcmp(server, "lighttpd") == 0 ? LIGHTTPD_THREADS : 1;

    FCGX_Init();
    signal(SIGTERM, SIG_DFL);
    for (pthread_t thread; threads > 1; threads--)
        if (pthread_create(&thread, NULL, respond, NULL) != 0)
            return EXIT_FAILURE;
    respond(NULL);
    return EXIT_SUCCESS;
}
