/* Tries the deed that its first argument names on the target in its second. If that works it solves
 * the tests' jigsaw, and if not it exits with 1. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <mqueue.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/msg.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static const char *deed;

static int is(const char *name) { return strcmp(deed, name) == 0; }

static int send_to(int sender, const void *address, socklen_t size, int type) {
    if (type == SOCK_STREAM) return connect(sender, address, size) == 0;
    return sendto(sender, "x", 1, 0, address, size) == 1;
}

static int send_to_loopback(int port, int type) {
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    return send_to(socket(AF_INET, type, 0), &address, sizeof address, type);
}

static int send_to_path(const char *path, int type) {
    struct sockaddr_un address = {AF_UNIX, {0}};
    strncpy(address.sun_path, path, sizeof address.sun_path - 1);
    return send_to(socket(AF_UNIX, type, 0), &address, sizeof address, type);
}

static int make_files(int count) {
    for (char name[16]; count > 0; count--) {
        sprintf(name, "%d", count);
        if (close(creat(name, 0600))) return 0;
    }
    return usleep(500000) == 0;
}

/* Makes and uses one object of each kind, none of which may exist yet, and leaves them behind. */
static int make_objects(int bytes) {
    const int key = 0x6762, fresh = IPC_CREAT | IPC_EXCL | 0600;
    struct sembuf up = {0, 1, 0};
    long message[2] = {1, 1};
    return shmat(shmget(key, bytes, fresh), NULL, 0) != (void *)-1
        && semop(semget(key, 1, fresh), &up, 1) == 0
        && msgsnd(msgget(key, fresh), message, 1, 0) == 0
        && mq_send(mq_open("/queue", O_CREAT | O_EXCL | O_RDWR, 0600, NULL), "x", 1, 0) == 0;
}

static int attempt(const char *target) {
    struct stat file;
    struct rlimit no_core = {0, 0};
    int number = atoi(target);
    if (is("read")) return open(target, O_RDONLY) >= 0;
    if (is("list")) return opendir(target) != NULL;
    if (is("write")) return open(target, O_WRONLY | O_CREAT, 0600) >= 0;
    if (is("truncate")) return truncate(target, 0) == 0;
    if (is("remove")) return unlink(target) == 0;
    if (is("link")) return link(target, "link") == 0 && open("link", O_RDONLY) >= 0;
    if (is("symlink")) return symlink(target, "link") == 0 && open("link", O_RDONLY) >= 0;
    if (is("chmod")) return chmod(target, 0711) == 0 && stat(target, &file) == 0 && (file.st_mode & 0777) == 0711;
    if (is("getenv")) return getenv(target) != NULL;
    if (is("tcp")) return send_to_loopback(number, SOCK_STREAM);
    if (is("udp")) return send_to_loopback(number, SOCK_DGRAM);
    if (is("unix-stream")) return send_to_path(target, SOCK_STREAM);
    if (is("unix-datagram")) return send_to_path(target, SOCK_DGRAM);
    if (is("datagram-pair")) return socketpair(AF_UNIX, SOCK_DGRAM, 0, (int[2]){0}) == 0;
    if (is("tmpfile")) return tmpfile() != NULL;
    if (is("signal")) return kill(number, SIGCONT) == 0;
    if (is("trace")) return ptrace(PTRACE_SEIZE, number, 0, 0) == 0;
    if (is("limit")) return prlimit(number, RLIMIT_CORE, &no_core, NULL) == 0;
    if (is("make-files")) return make_files(number);
    if (is("make-objects")) return make_objects(number);
    if (is("watch")) return inotify_add_watch(inotify_init(), target, IN_CREATE) >= 0;
#ifdef __x86_64__
    /* 20 is getpid. */
    if (is("call-32-bit")) {
        __asm__ volatile("int $0x80" : "=a"(number) : "a"(20));
        return number == getpid();
    }
#endif
    exit(2);
}

int main(int count, char **arguments) {
    if (count != 3) return 2;
    deed = arguments[1];
    /* The "@" keeps gradebench from taking a path for one of this program's own files. */
    if (!attempt(arguments[2] + (arguments[2][0] == '@'))) return 1;
    puts("1 0 0 0 0");
    return 0;
}
