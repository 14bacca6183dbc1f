/* The listening socket, TLS, and libmicrohttpd driven from our own loop. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "server/http/wire.h"

enum {
    SPARE_CONNECTIONS = 64, /* Accepted beyond the limit, so that they can be told so. */
    SPARE_FILES = 256,      /* For the store, and for requests to services. */
    MAX_PEM = 64 * 1024,
};

static bool is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static bool name_url(srv_http *http, int socket)
{
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST], port[NI_MAXSERV];
    if (getsockname(socket, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return false;
    return asprintf(&http->server.url, bound.ss_family == AF_INET6 ? "%s://[%s]:%s" : "%s://%s:%s",
                    http->certificate ? "https" : "http", host, port) > 0;
}

static int listen_at(srv_http *http, const struct addrinfo *address, json_t **error)
{
    const srv_settings *settings = &http->server.settings;
    http->is_loopback = is_loopback(address->ai_addr);
    if (!http->is_loopback && !http->certificate && !settings->is_behind_proxy) {
        *error = error_new("usage", "keys would cross the network unencrypted; with this --host, "
                                    "give --tls-cert and --tls-key, or --behind-proxy");
        return -1;
    }
    int on = 1, fd = socket(address->ai_family, SOCK_STREAM, 0);
    if (fd >= 0 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 &&
        setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0 &&
        name_url(http, fd))
        return fd;
    *error = error_new("network_error", "cannot listen on port %d: %s; give another %s",
                       (int)settings->port, strerror(errno),
                       errno == EADDRNOTAVAIL ? "--host" : "--port");
    if (fd >= 0)
        close(fd);
    return -1;
}

static int open_socket(srv_http *http, json_t **error)
{
    char port[16];
    snprintf(port, sizeof port, "%d", (int)http->server.settings.port);
    struct addrinfo *found = NULL, hints = {.ai_socktype = SOCK_STREAM,
                                            .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    const char *host = http->server.settings.host;
    if (getaddrinfo(same_text(host, "localhost") ? "127.0.0.1" : host, port, &hints, &found) != 0) {
        *error = error_new("usage", "--host needs an address, such as 127.0.0.1, 0.0.0.0 or ::");
        return -1;
    }
    int fd = listen_at(http, found, error);
    freeaddrinfo(found);
    return fd;
}

static json_t *read_pem(const char *option, const char *path, json_t **error)
{
    char text[MAX_PEM];
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(text, 1, sizeof text, file) : 0;
    bool is_read = file && !ferror(file);
    if (!is_read)
        *error = error_new("usage", "cannot read the file of %s: %s", option, strerror(errno));
    if (file)
        fclose(file);
    return is_read ? json_stringn_nocheck(text, size) : NULL;
}

static bool read_certificate(srv_http *http, json_t **error)
{
    const srv_settings *settings = &http->server.settings;
    if (!settings->tls_cert)
        return true;
    if (mhd.is_feature_supported(MHD_FEATURE_TLS) != MHD_YES) {
        *error = error_new("unsupported", "this libmicrohttpd has no TLS; use --behind-proxy");
        return false;
    }
    http->certificate = read_pem("--tls-cert", settings->tls_cert, error);
    http->private_key = http->certificate ? read_pem("--tls-key", settings->tls_key, error) : NULL;
    return http->private_key != NULL;
}

static bool has_epoll(void)
{
    return mhd.is_feature_supported(MHD_FEATURE_EPOLL) == MHD_YES;
}

/* Raises the limit on open files, and lowers that on connections to what it then allows. */
static void fit_connections(srv_settings *settings)
{
    const rlim_t spare = SPARE_CONNECTIONS + SPARE_FILES;
    rlim_t wanted = (rlim_t)settings->max_connections + spare;
    if (!has_epoll() && wanted > FD_SETSIZE)
        wanted = FD_SETSIZE;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < wanted) {
        struct rlimit raised = {wanted < files.rlim_max ? wanted : files.rlim_max, files.rlim_max};
        wanted = setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : files.rlim_cur;
    }
    settings->max_connections = (int64_t)(wanted > spare ? wanted - spare : wanted / 4);
}

/* Decoding is left to routes.c, which refuses what this would cut short. */
static size_t keep_encoded(void *unused, struct MHD_Connection *handle, char *text)
{
    (void)unused;
    (void)handle;
    return strlen(text);
}

static struct MHD_Daemon *start_daemon(srv_http *http, int socket)
{
    struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)json_string_value(http->certificate)},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)json_string_value(http->private_key)},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_ALLOW_SUSPEND_RESUME | (has_epoll() ? MHD_USE_EPOLL : 0) |
                     (http->certificate ? MHD_USE_TLS : 0);
    /* clang-format off */
    return mhd.start_daemon(flags, 0, NULL, NULL, intake_advance, http,
        MHD_OPTION_LISTEN_SOCKET, socket,
        MHD_OPTION_CONNECTION_LIMIT,
            (unsigned)(http->server.settings.max_connections + SPARE_CONNECTIONS),
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)(connections_timeout_ms(http) / 1000),
        MHD_OPTION_NOTIFY_CONNECTION, connection_notice, http,
        MHD_OPTION_NOTIFY_COMPLETED, intake_complete, http,
        MHD_OPTION_UNESCAPE_CALLBACK, keep_encoded, NULL,
        MHD_OPTION_ARRAY, http->certificate ? tls : &tls[COUNT(tls) - 1],
        MHD_OPTION_END);
    /* clang-format on */
}

bool listener_open(srv_http *http, json_t **error)
{
    if (!mhd_load(error) || !read_certificate(http, error))
        return false;
    fit_connections(&http->server.settings);
    int socket = open_socket(http, error);
    if (socket < 0)
        return false;
    http->daemon = start_daemon(http, socket);
    if (!http->daemon && http->certificate)
        *error = error_new("usage", "--tls-cert and --tls-key need a certificate and its own "
                                    "unencrypted key, both in PEM");
    else if (!http->daemon)
        *error = error_new("network_error", "libmicrohttpd could not start");
    return http->daemon != NULL;
}

void listener_stop_accepting(srv_http *http)
{
    int socket = mhd.quiesce_daemon(http->daemon);
    if (socket >= 0)
        close(socket);
}

static void wait_with_epoll(srv_http *http, int timeout_ms)
{
    struct pollfd watched[] = {
        {mhd.get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0},
        {calls_fd(http->server.calls), POLLIN, 0},
    };
    poll(watched, COUNT(watched), timeout_ms);
}

static void wait_with_select(srv_http *http, int timeout_ms)
{
    fd_set sets[3];
    memset(sets, 0, sizeof sets);
    int highest = calls_fd(http->server.calls);
    FD_SET(highest, &sets[0]);
    mhd.get_fdset2(http->daemon, &sets[0], &sets[1], &sets[2], &highest, FD_SETSIZE);
    struct timeval timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000};
    select(highest + 1, &sets[0], &sets[1], &sets[2], &timeout);
}

void listener_poll(srv_http *http, int timeout_ms)
{
    MHD_UNSIGNED_LONG_LONG due;
    if (mhd.get_timeout(http->daemon, &due) == MHD_YES && due < (unsigned)timeout_ms)
        timeout_ms = (int)due;
    (has_epoll() ? wait_with_epoll : wait_with_select)(http, timeout_ms);
    calls_deliver(http->server.calls);
    mhd.run(http->daemon);
}
