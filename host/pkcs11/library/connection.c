#include "connection.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "repeats.h"

/* The daemon sends an empty message every two seconds while it works. */
enum { PATIENCE_SECONDS = 15, SETTING_BYTES = 256 };
static const char MAGIC[] = {'P', '1', '1', 1};
static const char SYSTEM_SOCKET[] = "/run/monpro/monpro.sock";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_started;
static bool was_forked;
static int stream = -1;
static bool owes_repeat;
static struct {
    char socket[SETTING_BYTES], runtime_folder[SETTING_BYTES], user[SETTING_BYTES], shows_25519[SETTING_BYTES];
} settings;

static void disconnect(void)
{
    if (stream >= 0) {
        close(stream);
        stream = -1;
    }
    repeats_forget();
    owes_repeat = false;
}

/* The connection and its login stay the parent's, and a thread that held the lock does not exist here. */
static void start_child(void)
{
    disconnect();
    pthread_mutex_init(&lock, NULL);
    is_started = false;
    was_forked = true;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, start_child);
}

/* A child keeps what its environment has lost, since nginx clears that of its workers. */
static void read_setting(char setting[SETTING_BYTES], const char *name)
{
    const char *value = secure_getenv(name);
    if (value != NULL || !was_forked) {
        snprintf(setting, SETTING_BYTES, "%s", value != NULL ? value : "");
    }
}

ck_rv connection_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&lock);
    const bool was_started = atomic_exchange(&is_started, true);
    if (!was_started) {
        read_setting(settings.socket, "MONPRO_SOCKET");
        read_setting(settings.runtime_folder, "XDG_RUNTIME_DIR");
        read_setting(settings.user, "MONPRO_USER");
        read_setting(settings.shows_25519, "MONPRO_PKCS11_25519");
    }
    pthread_mutex_unlock(&lock);
    return was_started ? CKR_CRYPTOKI_ALREADY_INITIALIZED : CKR_OK;
}

ck_rv connection_stop(void)
{
    pthread_mutex_lock(&lock);
    const bool was_started = atomic_exchange(&is_started, false);
    disconnect();
    pthread_mutex_unlock(&lock);
    return was_started ? CKR_OK : CKR_CRYPTOKI_NOT_INITIALIZED;
}

bool connection_is_started(void)
{
    return is_started;
}

static bool send_all(const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count = send(stream, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) {
            return false;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static time_t seconds_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

/* Every signal starts the socket's own timeout anew, so there is a deadline too. */
static bool receive_all(void *data, size_t size)
{
    const time_t deadline = seconds_now() + PATIENCE_SECONDS;
    for (size_t done = 0; done < size;) {
        const ssize_t count = recv(stream, (char *)data + done, size - done, 0);
        if (count == 0 || (count < 0 && (errno != EINTR || seconds_now() > deadline))) {
            return false;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

/* In one piece, so that the daemon wakes once. */
static bool send_message(const struct message *message)
{
    ck_ulong sizes[] = {0, message->size};
    const size_t head = (owes_repeat ? 2 : 1) * sizeof *sizes;
    struct iovec parts[] = {{&sizes[!owes_repeat], head}, {message->data, message->size}};
    const ssize_t count = sendmsg(stream, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) {
        return false;
    }
    const size_t sent = count > 0 ? (size_t)count : 0, of_head = sent < head ? sent : head;
    owes_repeat = false;
    return send_all((const char *)parts[0].iov_base + of_head, head - of_head) &&
           send_all(message->data + (sent - of_head), message->size - (sent - of_head));
}

static bool receive_message(struct message *message)
{
    ck_ulong size = 0;
    while (size == 0) {
        if (!receive_all(&size, sizeof size)) {
            return false;
        }
    }
    message_free(message);
    unsigned char *place = message_extend(message, size);
    return place != NULL && receive_all(place, size);
}

static int is_libp11(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    const char *path = library->dlpi_name;
    return strstr(path, "/libp11.so") != NULL || (strstr(path, "/engines") != NULL && strstr(path, "pkcs11") != NULL);
}

/* libp11 0.4.12 loads no key at all, and crashes, once it meets one on Curve25519. */
static bool shows_25519(void)
{
    return settings.shows_25519[0] != '\0' ? settings.shows_25519[0] != '0' : dl_iterate_phdr(is_libp11, NULL) == 0;
}

static bool greet(void)
{
    struct message greeting = {0};
    message_put_string(&greeting, settings.user, strlen(settings.user));
    message_put_number(&greeting, shows_25519());
    const bool is_sent = greeting.status == CKR_OK && send_all(MAGIC, sizeof MAGIC) && send_message(&greeting);
    message_free(&greeting);
    return is_sent;
}

static bool connect_to(const char *start, const char *end)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    if ((size_t)snprintf(address.sun_path, sizeof address.sun_path, "%s%s", start, end) >= sizeof address.sun_path) {
        return false;
    }
    stream = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (stream < 0 || setsockopt(stream, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
        setsockopt(stream, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) != 0 ||
        connect(stream, (const struct sockaddr *)&address, sizeof address) != 0 || !greet()) {
        disconnect();
    }
    return stream >= 0;
}

/* A socket that is named is the only one tried, or its PIN could go to another device and count as wrong there. */
static bool connect_to_daemon(void)
{
    if (settings.socket[0] != '\0') {
        return connect_to(settings.socket, "");
    }
    return (settings.runtime_folder[0] != '\0' && connect_to(settings.runtime_folder, "/monpro.sock")) ||
           connect_to(SYSTEM_SOCKET, "");
}

static ck_rv exchange(const struct message *request, struct message *reply, bool about_slot)
{
    if (!is_started) {
        return CKR_CRYPTOKI_NOT_INITIALIZED;
    }
    const bool was_connected = stream >= 0;
    if (repeats_take(request)) {
        owes_repeat = true;
        message_put_number(reply, CKR_OK);
        return CKR_OK;
    }
    if (was_connected && send_message(request) && receive_message(reply)) {
        repeats_note(request, reply);
        return CKR_OK;
    }
    disconnect();
    if (!about_slot) {
        return was_connected ? CKR_DEVICE_REMOVED : CKR_SESSION_HANDLE_INVALID;
    }
    if (connect_to_daemon() && send_message(request) && receive_message(reply)) {
        return CKR_OK;
    }
    disconnect();
    return CKR_TOKEN_NOT_PRESENT;
}

ck_rv connection_exchange(const struct message *request, struct message *reply, bool about_slot)
{
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&lock);
    const ck_rv status = exchange(request, reply, about_slot);
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancel_state, NULL);
    return status;
}
