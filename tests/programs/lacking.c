/* Preloaded into gradebench, makes the machine seem to lack what the variable LACKING lists. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

static int lacks(const char *feature) {
    const char *list = getenv("LACKING");
    return list && strstr(list, feature);
}



long syscall(long call, ...) {
    static long (*real)(long, ...);
    if (!real) real = dlsym(RTLD_NEXT, "syscall");
    long args[6];
    va_list list;
    va_start(list, call);
    for (int index = 0; index < 6; index++) args[index] = va_arg(list, long);
    va_end(list);
    /* As on Ubuntu 24.04, a user namespace can be entered but is of no use. */
    if (call == SYS_clone && args[0] & CLONE_NEWNS && lacks("namespaces")) {
        if (!(args[0] & CLONE_NEWUSER)) return errno = EPERM, -1;
        args[0] &= ~CLONE_NEWNS;
    }
    if (call == SYS_perf_event_open && lacks("perf")) return errno = EACCES, -1;
    if (call == SYS_landlock_create_ruleset) {
        if (lacks("landlock")) return errno = ENOSYS, -1;
        /* The flag 1 asks for Landlock's version, which is 3 in Linux 6.2. */
        if (lacks("signal-scope") && (int)args[2] == 1) return 3;
    }
    return real(call, args[0], args[1], args[2], args[3], args[4], args[5]);
}
