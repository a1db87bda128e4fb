/* Preloaded into `belay`, to fail or kill it at a chosen moment. Variables say how:
 *
 *   KILL_AT_WRITE   dies by SIGKILL in this write() to any regular file, counted from 1
 *   PERCENT_WRITTEN how much of that write is done first; only a journal's is ever cut
 *   FULL_AT_LINE    the disk is full half way through this journal line
 *   SYNC_FAILS      fdatasync fails
 *   SYNC_TRACE      a file that gets "data " for each fdatasync and "folder " for each fsync
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#pragma GCC visibility push(default)

static long setting(const char* name) {
    const char* value = getenv(name);
    return value ? atol(value) : 0;
}

static ssize_t real_write(int file, const void* bytes, size_t size) {
    ssize_t (*next)(int, const void*, size_t) = NULL;
    *(void**)&next = dlsym(RTLD_NEXT, "write");
    return next(file, bytes, size);
}

static int is_journal(int file) {
    return file > 2 && (fcntl(file, F_GETFL) & (O_ACCMODE | O_APPEND)) == (O_RDWR | O_APPEND);
}

/* NOLINTBEGIN(readability-inconsistent-*): glibc's names are reserved. */
ssize_t write(int file, const void* bytes, size_t size) {
    static atomic_long writes;
    static atomic_long lines;
    struct stat about;
    if (fstat(file, &about) == 0 && S_ISREG(about.st_mode) &&
        ++writes == setting("KILL_AT_WRITE")) {
        const size_t part = size * (size_t)setting("PERCENT_WRITTEN") / 100;
        if (part == size || is_journal(file))
            real_write(file, bytes, part);
        kill(getpid(), SIGKILL);
    }
    const long full_at = setting("FULL_AT_LINE");
    if (full_at == 0 || !is_journal(file) || ++lines < full_at)
        return real_write(file, bytes, size);
    errno = ENOSPC;
    return lines == full_at ? real_write(file, bytes, size / 2) : -1;
}

static void trace(const char* word) {
    const char* path = getenv("SYNC_TRACE");
    if (!path)
        return;
    const int file = open(path, O_WRONLY | O_APPEND | O_CREAT, 0600);
    real_write(file, word, strlen(word));
    close(file);
}

/* Neither reaches the disk: a kill loses nothing that was written. */
int fdatasync(int file) {
    (void)file;
    trace("data ");
    errno = EIO;
    return setting("SYNC_FAILS") ? -1 : 0;
}

int fsync(int file) {
    (void)file;
    trace("folder ");
    return 0;
}
/* NOLINTEND(readability-inconsistent-*) */
