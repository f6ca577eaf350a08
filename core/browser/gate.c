#include "core/browser/gate.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/memory.h"

enum {
    SOCKS_VERSION = 5,
    CONNECT = 1,
    BY_NAME = 3
};
enum {
    GRANTED = 0,
    NOT_ALLOWED = 2,
    UNREACHABLE = 4
};
enum {
    MOST_CONNECTIONS = 128,
    TIMEOUT_SECONDS = 10,
    PUMP_BYTES = 65536
};

struct passage {
    const struct config *config;
    int client;
};

static atomic_int connections;

static bool names(const struct origin *origin, const char *host, int64_t port)
{
    return origin->port == port && (origin->wildcard ? host_is_subdomain(host, origin->host)
                                                     : text_equal(host, origin->host));
}

static bool any_names(struct origins origins, const char *host, int64_t port)
{
    for (size_t i = 0; i < origins.count; i++)
        if (names(&origins.items[i], host, port))
            return true;
    return false;
}

static bool gate_allows(const struct config *config, const char *host, int64_t port)
{
    return names(&config->app_origin, host, port) || names(&config->preview_origin, host, port) ||
           any_names(config->preview_aliases, host, port) ||
           any_names(config->preview_cdns, host, port) ||
           any_names(config->preview_font_hosts, host, port);
}

static bool take(int fd, void *data, size_t length)
{
    return length == 0 || recv(fd, data, length, MSG_WAITALL) == (ssize_t)length;
}

static bool give(int fd, const void *data, size_t length)
{
    return send(fd, data, length, MSG_NOSIGNAL) == (ssize_t)length;
}

/* Chromium always sends a name, even for an address. `host` has room for 256 bytes. */
static bool read_request(int client, char *host, int64_t *port)
{
    unsigned char bytes[256];
    uint16_t network_port;

    if (!take(client, bytes, 2) || bytes[0] != SOCKS_VERSION || !take(client, bytes, bytes[1]) ||
        !give(client, (unsigned char[]){SOCKS_VERSION, 0}, 2) || !take(client, bytes, 5) ||
        bytes[1] != CONNECT || bytes[3] != BY_NAME || !take(client, host, bytes[4]) ||
        !take(client, &network_port, 2))
        return false;
    host[bytes[4]] = '\0';
    *port = ntohs(network_port);
    return true;
}

static void tune(int fd)
{
    struct timeval timeout = {.tv_sec = TIMEOUT_SECONDS};

    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
}

static int dial(const char *host, int64_t port)
{
    struct addrinfo *addresses = NULL;
    char service[8];
    int fd = -1;

    snprintf(service, sizeof(service), "%d", (int)port);
    /* Browsers take every name under localhost for loopback, and the system's resolver may not. */
    if (getaddrinfo(host_is_subdomain(host, "localhost") ? "localhost" : host, service,
                    &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses) != 0)
        return -1;
    for (const struct addrinfo *address = addresses; address && fd < 0;
         address = address->ai_next) {
        fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (fd < 0)
            continue;
        tune(fd);
        if (connect(fd, address->ai_addr, address->ai_addrlen) != 0) {
            close(fd);
            fd = -1;
        }
    }
    freeaddrinfo(addresses);
    return fd;
}

static void pump(int client, int server)
{
    struct pollfd ends[] = {{client, POLLIN, 0}, {server, POLLIN, 0}};
    char bytes[PUMP_BYTES];

    while (poll(ends, COUNT(ends), -1) > 0) {
        for (size_t i = 0; i < COUNT(ends); i++) {
            if (!ends[i].revents)
                continue;

            ssize_t count = recv(ends[i].fd, bytes, sizeof(bytes), 0);

            if (count <= 0 || !give(ends[1 - i].fd, bytes, (size_t)count))
                return;
        }
    }
}

static void *attend(void *argument)
{
    struct passage *passage = argument;
    char host[256];
    int64_t port;

    tune(passage->client);
    if (read_request(passage->client, host, &port)) {
        bool allowed = gate_allows(passage->config, host, port);
        int server = allowed ? dial(host, port) : -1;
        unsigned char reply[10] = {SOCKS_VERSION, GRANTED, 0, 1};

        if (server < 0)
            reply[1] = allowed ? UNREACHABLE : NOT_ALLOWED;
        if (give(passage->client, reply, sizeof(reply)) && server >= 0)
            pump(passage->client, server);
        if (server >= 0)
            close(server);
    }
    close(passage->client);
    free(passage);
    connections--;
    return NULL;
}

void gate_admit(const struct config *config, int client)
{
    struct passage *passage = must(malloc(sizeof(*passage)));
    pthread_t thread;

    *passage = (struct passage){config, client};
    if (++connections <= MOST_CONNECTIONS && pthread_create(&thread, NULL, attend, passage) == 0) {
        pthread_detach(thread);
        return;
    }
    connections--;
    close(client);
    free(passage);
}
