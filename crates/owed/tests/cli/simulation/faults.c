/* A library that is preloaded into owed. It sets the clock, and has one fault strike at a chosen call to the system.
 *
 * CLOCK_MINUTES  how far the clock is off
 * FAULT          "KIND CALLS NUMBER AMOUNT": the fault strikes at the NUMBERth of those CALLS; see faults.rs
 * FAULT_MARK     a file that is made when it strikes
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define REAL(name)                                                                                                     \
    ({                                                                                                                 \
        static __typeof__(&name) _Atomic real;                                                                         \
        real ? real : (real = dlsym(RTLD_NEXT, #name));                                                                \
    })
#define BILLION 1000000000L
#define LONG_SLEEP_NANOSECONDS 50000000L

enum calls { ANY = 'a', STORE = 'w', FLUSH = 's', FILES = 'f', OUTPUT = 'o', OUTSIDE = 'x' };
enum kind { KILL = 'k', TORN = 't', FULL = 'f', CLOCK = 'c' };

static char kind, counted;
static long amount;
static const char *mark;
static _Atomic long countdown, clock_minutes, skipped_nanoseconds;
static _Atomic bool is_full;

__attribute__((constructor)) static void arm(void) {
    const char *minutes = getenv("CLOCK_MINUTES"), *fault = getenv("FAULT");
    long number;
    clock_minutes = minutes ? atol(minutes) : 0;
    mark = getenv("FAULT_MARK");
    /* The programs that owed starts inherit the library, and get only the clock. */
    if (fault && !strcmp(program_invocation_short_name, "owed") &&
        sscanf(fault, "%c %c %ld %ld", &kind, &counted, &number, &amount) == 4)
        countdown = number;
}

/* Counts a call, and says whether the fault strikes at it. A call that the fault could not harm is not counted. */
static bool strikes(enum calls call, bool can_tear, bool needs_space) {
    if ((counted != ANY && counted != (char)call) || (kind == TORN && !can_tear) || (kind == FULL && !needs_space))
        return false;
    if (--countdown != 0)
        return false;
    close(REAL(open64)(mark, O_CREAT | O_WRONLY, 0600));
    if (kind == KILL)
        raise(SIGKILL);
    if (kind == CLOCK)
        clock_minutes += amount;
    is_full = kind == FULL;
    return true;
}

static bool fails(enum calls call, bool needs_space) {
    strikes(call, false, needs_space);
    if (is_full && needs_space)
        errno = ENOSPC;
    return is_full && needs_space;
}

/* A write is cut short where a fault tears it or the disk fills up. AMOUNT is then the percentage that is written. */
#define WRITE(call, needs_space, ...)                                                                                  \
    bool is_cut = strikes(call, count > 1, needs_space) && kind != CLOCK;                                              \
    if (is_cut)                                                                                                        \
        count = count * (size_t)amount / 100;                                                                          \
    if (is_full && needs_space && !(is_cut && count))                                                                  \
        return errno = ENOSPC, -1;                                                                                     \
    ssize_t written = __VA_ARGS__;                                                                                     \
    if (is_cut && kind == TORN)                                                                                        \
        raise(SIGKILL);                                                                                                \
    return written

ssize_t write(int file, const void *bytes, size_t count) {
    struct stat about;
    bool is_file = !fstat(file, &about) && S_ISREG(about.st_mode);
    WRITE(file <= STDERR_FILENO ? OUTPUT : is_file ? FILES : OUTSIDE, is_file, REAL(write)(file, bytes, count));
}

ssize_t pwrite64(int file, const void *bytes, size_t count, off64_t offset) {
    WRITE(STORE, true, REAL(pwrite64)(file, bytes, count, offset));
}

ssize_t send(int socket, const void *bytes, size_t count, int flags) {
    WRITE(OUTSIDE, false, REAL(send)(socket, bytes, count, flags));
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(rest, int) : 0;
    va_end(rest);
    bool creates = flags & O_CREAT && access(path, F_OK);
    return creates && fails(FILES, true) ? -1 : REAL(open64)(path, flags, mode);
}

int fsync(int file) { return fails(FLUSH, true) ? -1 : REAL(fsync)(file); }

int ftruncate64(int file, off64_t length) { return fails(STORE, false) ? -1 : REAL(ftruncate64)(file, length); }

int mkdir(const char *path, mode_t mode) {
    return access(path, F_OK) && fails(FILES, true) ? -1 : REAL(mkdir)(path, mode);
}

int rename(const char *from, const char *to) {
    return !access(from, F_OK) && fails(FILES, true) ? -1 : REAL(rename)(from, to);
}

int unlink(const char *path) { return fails(FILES, false) ? -1 : REAL(unlink)(path); }

int posix_spawnp(pid_t *id, const char *program, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const words[], char *const variables[]) {
    strikes(OUTSIDE, false, false);
    int error = REAL(posix_spawnp)(id, program, actions, attributes, words, variables);
    strikes(OUTSIDE, false, false);
    return error;
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    int result = REAL(clock_gettime)(clock, now);
    long nanoseconds = now->tv_nsec + (clock == CLOCK_MONOTONIC ? skipped_nanoseconds : 0);
    now->tv_sec += nanoseconds / BILLION + (clock == CLOCK_REALTIME ? 60 * clock_minutes : 0);
    now->tv_nsec = nanoseconds % BILLION;
    return result;
}

/* A long sleep takes a tenth of its time, and the rest only seems to pass. */
int clock_nanosleep(clockid_t clock, int flags, const struct timespec *length, struct timespec *left) {
    long whole = length->tv_sec * BILLION + length->tv_nsec, tenth = whole / 10;
    if (flags || whole < LONG_SLEEP_NANOSECONDS)
        return REAL(clock_nanosleep)(clock, flags, length, left);
    skipped_nanoseconds += whole - tenth;
    return REAL(clock_nanosleep)(clock, flags, &(struct timespec){tenth / BILLION, tenth % BILLION}, left);
}
