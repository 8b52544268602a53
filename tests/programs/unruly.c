/* A solver that misbehaves in the way that its first argument names.
 *
 * Its right answer is the file that the second argument names, so it serves any problem.
 * A third argument is the behaviour's own: an amount or a path. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MIB (1L << 20)

static const char *behaviour, *answer_file, *detail;
static char block[1 << 16];
static char *volatile held;

static int is(const char *name) { return strcmp(behaviour, name) == 0; }

static void answer_with(const char *line_end) {
    FILE *file = fopen(answer_file, "r");
    if (!file) exit(99);
    for (int byte; (byte = getc(file)) != EOF;) {
        if (byte == '\n') fputs(line_end, stdout);
        else putchar(byte);
    }
    fflush(stdout);
}

static void answer(void) { answer_with("\n"); }

static void read_input(void) {
    while (read(0, block, sizeof block) > 0) {}
}

static void compute_until(long milliseconds) {
    while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000))
        for (volatile int step = 0; step < 100000; step++) {}
}

static void hold(long mebibytes) {
    held = malloc(mebibytes * MIB);
    if (!held) exit(98);
    for (long offset = 0; offset < mebibytes * MIB; offset += 4096) held[offset] = 1;
}

static void flood(int descriptor, long mebibytes) {
    memset(block, ' ', sizeof block);
    for (long written = 0; written < mebibytes * MIB; written += sizeof block)
        if (write(descriptor, block, sizeof block) < 0) exit(97);
}

/* Long enough for any test, yet no process of a failed test stays for ever. */
static void linger(void) {
    sleep(120);
    _exit(0);
}

static void wait_for_children(void) {
    while (wait(NULL) > 0) {}
}

/* Leaves a grandchild in a session of its own, which holds our pipes and ignores SIGTERM. */
static void detach(void) {
    if (fork() == 0) {
        setsid();
        signal(SIGTERM, SIG_IGN);
        if (fork() == 0) linger();
        _exit(0);
    }
    wait_for_children();
}

static void touch(const char *path) { close(creat(path, 0600)); }

/* Nests folders deeper than a path can name, and takes away their permissions. */
static void litter(void) {
    if (access("litter", F_OK) == 0) exit(96);
    touch("litter");
    for (int depth = 0; depth < 300; depth++) {
        const char *name = "a-folder-with-a-long-name";
        if (mkdir(name, 0700) || chdir(name)) exit(95);
        chmod("..", 0);
    }
}

static void recurse(long depth) {
    volatile char frame[1024];
    frame[0] = 1;
    if (depth > 0) recurse(depth - 1);
    frame[1] = frame[0];
}

/* Each of `count` children does `work`, then stays for a while. */
static void in_children(int count, void (*work)(long), long amount, long stay_ms) {
    for (int child = 0; child < count; child++)
        if (fork() == 0) {
            if (work) work(amount);
            for (long slept = 0; slept < stay_ms; slept += 100) usleep(100000);
            _exit(0);
        }
}

static void *allocate(void *unused) {
    for (int round = 0; round < 1024; round++) hold(1), usleep(1000);
    return unused;
}

static void *compute_in_thread(void *milliseconds) {
    compute_until(*(long *)milliseconds);
    return NULL;
}

/* Touches every page of the input without reading it. */
static void map_input(void) {
    off_t size = lseek(0, 0, SEEK_END);
    held = mmap(NULL, size, PROT_READ, MAP_PRIVATE, 0, 0);
    if (held == MAP_FAILED) exit(93);
    for (off_t offset = 0; offset < size; offset += 4096) (void)*(volatile char *)(held + offset);
}

/* Writes to a file in the scratch folder, and tells whether all of it fitted. */
static int store(long kibibytes) {
    int file = creat("stored", 0600);
    while (kibibytes > 0 && write(file, block, 1024) == 1024) kibibytes--;
    return kibibytes == 0;
}

int main(int count, char **arguments) {
    if (count < 3) return 94;
    behaviour = arguments[1];
    answer_file = arguments[2];
    detail = count > 3 ? arguments[3] : "0";
    long amount = atol(detail);

    if (is("deaf")) return answer(), 0;
    if (is("writes-first")) return flood(1, 1), read_input(), answer(), 0;
    if (is("maps-input")) return map_input(), hold(amount), answer(), 0;
    read_input();

    if (is("silent")) return 0;
    if (is("junk")) return fwrite("\xff\x00\x1b[2J\x80", 1, 7, stdout), 0;
    if (is("extra")) return answer(), puts("7"), 0;
    if (is("crlf")) return answer_with("\r\n"), 0;
    if (is("exits")) return answer(), 3;
    if (is("crashes")) return answer(), raise(SIGSEGV);

    if (is("right")) {}
    else if (is("computes")) compute_until(amount);
    else if (is("sleeps")) linger();
    else if (is("naps")) touch(detail), usleep(300000);
    else if (is("stops")) raise(SIGSTOP);
    else if (is("floods-stdout")) flood(1, amount);
    else if (is("floods-stderr")) flood(2, amount), fputs("last words", stderr), exit(1);
    else if (is("chatters")) flood(2, amount);
    else if (is("holds")) hold(amount);
    else if (is("holds-and-computes")) hold(amount), compute_until(500);
    else if (is("allocates")) for (int round = 0; round < 4096; round++) hold(1);
    else if (is("thread-allocates")) {
        pthread_t thread;
        pthread_create(&thread, NULL, allocate, NULL);
        pthread_exit(NULL);
    }
    else if (is("stores")) {
        for (int round = 0; round < 10; round++, usleep(10000)) if (!store(amount)) return 1;
    }
    else if (is("fills-disk")) {
        /* It also takes the room that a neighbour gives back, and so never gets to answer. */
        for (int file = creat("stored", 0600);;)
            if (write(file, block, 1024) < 0) usleep(1000);
    }
    else if (is("kills-parent-once")) {
        if (access(detail, F_OK)) touch(detail), kill(getppid(), SIGKILL), linger();
    }
    else if (is("reserves")) held = malloc(amount * MIB);
    else if (is("recurses")) recurse(amount * 1024);
    else if (is("detaches")) detach();
    else if (is("detaches-and-sleeps")) detach(), touch("litter"), touch(detail), linger();
    else if (is("litters")) litter();
    else if (is("child-computes")) in_children(1, compute_until, amount, 0), wait_for_children();
    else if (is("unwaited-children-compute")) {
        signal(SIGCHLD, SIG_IGN);
        for (int round = 0; round < 20; round++) in_children(1, compute_until, amount, 0), wait_for_children();
    }
    else if (is("brief-children-compute")) {
        struct sigaction action = {.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDWAIT};
        sigaction(SIGCHLD, &action, NULL);
        for (long round = 0; round < amount; round++) in_children(1, compute_until, 1, 0), wait_for_children();
    }
    else if (is("thread-computes")) {
        pthread_t thread;
        pthread_create(&thread, NULL, compute_in_thread, &amount);
        pthread_join(thread, NULL);
    }
    else if (is("child-holds")) in_children(1, hold, amount, 0), wait_for_children();
    else if (is("children-hold")) in_children(4, hold, amount, 60000), wait_for_children();
    else if (is("children-share")) hold(amount), in_children(4, NULL, 0, 400), wait_for_children();
    else if (is("breeds")) {
        for (long child = 0; child < amount; child++) if (fork() == 0) linger();
        wait_for_children();
    }
    else if (is("signals-group")) kill(0, SIGKILL);
    else if (is("signals-parent")) detach(), kill(getppid(), amount), usleep(100000);
    else return 94;
    answer();
    return 0;
}
