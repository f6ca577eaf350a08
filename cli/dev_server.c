#include "cli/dev_server.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/programs.h"
#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/base/template.h"
#include "core/operate/vhosts.h"

#define APACHE_MODULES "/usr/lib/apache2/modules"

enum {
#ifdef __SANITIZE_ADDRESS__
    STOP_GRACE_MS = 10000, /* each program looks for leaks as it ends */
#else
    STOP_GRACE_MS = 300,
#endif
    MOST_DESCRIPTORS = 32768
};

/* Binds and lets go again. Returns 0 or an errno, and leaves the bound port in `address`. */
static int try_address(struct sockaddr *address, socklen_t length)
{
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return errno;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));

    int error =
        bind(fd, address, length) == 0 && getsockname(fd, address, &length) == 0 ? 0 : errno;

    close(fd);
    return error;
}

const struct problem *dev_server_claim_port(const void *ctx, struct dev_server *server)
{
    struct sockaddr_in ipv4 = {.sin_family = AF_INET,
                               .sin_port = htons((uint16_t)server->port),
                               .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int error = try_address((struct sockaddr *)&ipv4, sizeof(ipv4));
    struct sockaddr_in6 ipv6 = {
        .sin6_family = AF_INET6, .sin6_port = ipv4.sin_port, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    int ipv6_error = try_address((struct sockaddr *)&ipv6, sizeof(ipv6));

    server->port = ntohs(ipv4.sin_port);
    server->ipv6 = ipv6_error == 0;
    if (error || ipv6_error == EADDRINUSE)
        return problem_new(ctx, PROBLEM_CONFLICT, "port_unavailable",
                           "Cannot listen on port %d: %s. Choose another with --port.",
                           (int)server->port, strerror(error ? error : ipv6_error));
    return NULL;
}

static struct json *rows_of(const void *ctx, const char *member, const char *words)
{
    struct texts values = text_split(ctx, words, " ");
    struct json *rows = json_array(ctx);

    for (size_t i = 0; i < values.count; i++) {
        struct json *row = json_object(rows);

        JSON_SET(row, member, values.items[i]);
        JSON_PUSH(rows, row);
    }
    return rows;
}

/* Each waiting viewer holds descriptors in the server and in the API program. */
static int64_t raise_descriptor_limit(void)
{
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max < MOST_DESCRIPTORS ? limit.rlim_max : MOST_DESCRIPTORS;
    setrlimit(RLIMIT_NOFILE, &limit);
    return (int64_t)limit.rlim_cur;
}

static const struct problem *write_server_config(const void *ctx, const struct config *config,
                                                 const struct dev_server *server, const char *path)
{
    /* A link, because the servers cannot run a program from a path with a space in it. */
    const char *programs = CONCAT(ctx, server->run, "/programs");
    struct vhost_order order = {
        .server = server->kind, .programs = programs, .sockets = server->run, .no_logs = true};
    struct json *values = json_object(ctx);
    struct bytes hosts;

    if (symlink(programs_folder(ctx), programs) != 0)
        return problem_from_errno(ctx, "make", programs);
    TRY(disk_make_folder(ctx, CONCAT(ctx, server->run, "/empty"), 0700));
    TRY(vhosts_render(ctx, config, &order, &hosts));
    JSON_SET(values, "virtual_hosts", hosts);
    JSON_SET(values, "run", server->run);
    JSON_SET(values, "port", server->port);
    JSON_SET(values, "ipv6", server->ipv6);
    JSON_SET(values, "listen",
             rows_of(ctx, "address", server->ipv6 ? "127.0.0.1 [::1]" : "127.0.0.1"));
    JSON_SET(values, "max_fds", raise_descriptor_limit());
    JSON_SET(values, "module_dir", APACHE_MODULES);
    JSON_SET(values, "modules",
             rows_of(ctx, "name", "mpm_event authz_core alias headers lua fcgid"));

    const char *template = CONCAT(ctx, "conf/", server->kind, "-dev.conf.in");

    return disk_write(ctx, path, template_render(ctx, template, values, vhosts_escape), 0600);
}

static const struct problem *start_janitor(const void *ctx, struct dev_server *server)
{
    int leash[2];

    if (pipe2(leash, O_CLOEXEC) != 0 || (server->janitor = fork()) < 0)
        return problem_from_errno(ctx, "watch over", server->run);
    if (server->janitor == 0) {
        setsid();
        dup2(leash[0], STDIN_FILENO);
        closefrom(STDIN_FILENO + 1);
        /* A new program, so as not to keep the worker's secrets. */
        execle("/bin/sh", "sh", "-c", "read -r _; exec /bin/rm -rf \"$0\"", server->run, NULL,
               (char *[]){NULL});
        _exit(EXIT_FAILURE);
    }
    close(leash[0]);
    server->leash = leash[1];
    return NULL;
}

const struct problem *dev_server_start(const void *ctx, const struct config *config,
                                       struct dev_server *server)
{
    bool apache = text_equal(server->kind, "apache");
    const char *program = program_find(ctx, apache ? "apache2" : "lighttpd");
    char *run = CONCAT(ctx, "/tmp/saferoom-XXXXXX");

    if (!program || (apache && access(APACHE_MODULES "/mod_fcgid.so", R_OK) != 0))
        return problem_new(ctx, PROBLEM_NOT_FOUND, "server_missing",
                           "The web server is not installed. Run: sudo apt-get install %s",
                           apache ? "apache2-bin libapache2-mod-fcgid" : "lighttpd");
    if (!mkdtemp(run))
        return problem_from_errno(ctx, "make", run);
    server->run = run;
    server->log = open(CONCAT(ctx, run, "/server.log"), O_RDONLY | O_CREAT | O_CLOEXEC, 0600);

    const char *path = CONCAT(ctx, run, "/server.conf");

    TRY(start_janitor(ctx, server));
    TRY(write_server_config(ctx, config, server, path));
    /* Not our own environment, which may hold the worker's secrets. */
    return program_start(
        ctx, (const char *[]){program, apache ? "-DFOREGROUND" : "-D", "-f", path, NULL},
        (const char *[]){"PATH=/usr/bin:/bin", CONCAT(ctx, "TMPDIR=", run), NULL}, &server->pid);
}

/* Apache files a child's crash under "notice" too. */
static bool is_routine(const char *line)
{
    return (strstr(line, ":notice]") && !strstr(line, "exit signal")) ||
           strstr(line, ") server st");
}

void dev_server_show_log(const struct dev_server *server)
{
    void *ctx = must(talloc_new(NULL));
    struct bytes news;

    if (server->run && !disk_read_from(ctx, server->log, "the log", &news)) {
        struct texts lines = text_split(ctx, news.data, "\n");

        for (size_t i = 0; i < lines.count; i++)
            if (!is_routine(lines.items[i]))
                fprintf(stderr, "%s\n", text_printable(ctx, lines.items[i]));
    }
    talloc_free(ctx);
}

void dev_server_stop(struct dev_server *server)
{
    dev_server_show_log(server);
    program_stop(server->pid, STOP_GRACE_MS);
#ifdef __SANITIZE_ADDRESS__
    dev_server_show_log(server);
#endif
    if (server->janitor > 0) {
        close(server->leash);
        waitpid(server->janitor, NULL, 0);
    }
    if (server->run) {
        close(server->log);
        disk_remove_tree(server->run);
    }
}
