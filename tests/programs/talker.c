/* Both sides of a game: the judge says a number and the solver says the next, for as many rounds as
 * the input file holds, and then the judge says 0.
 *
 * `talker judge INPUT ...` is a judge of Kattis's kind, and `talker validate` a validator. Any other
 * first argument names how the solver behaves. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { ACCEPT = 42, REJECT = 43 };

static const char *behaviour;

static int is(const char *name) { return strcmp(behaviour, name) == 0; }

static void say(long number) {
    printf("%ld\n", number);
    fflush(stdout);
}

/* After the rounds, the input may say for how many milliseconds the judge first sleeps and computes. */
static int judge(const char *input) {
    long rounds = 0, sleep_ms = 0, compute_ms = 0, reply;
    FILE *file = fopen(input, "r");
    if (!file || fscanf(file, "%ld %ld %ld", &rounds, &sleep_ms, &compute_ms) < 1) return 1;
    if (rounds < 0) abort();
    if (sleep_ms) usleep(sleep_ms * 1000);
    while (clock() < compute_ms * (CLOCKS_PER_SEC / 1000)) {}
    for (long round = 1; round <= rounds; round++) {
        say(round);
        if (scanf("%ld", &reply) != 1) return REJECT;
        if (reply != round + 1) return say(-1), REJECT;
    }
    say(0);
    return ACCEPT;
}

static void flood(FILE *file, long bytes) {
    while (bytes-- > 0) putc(' ', file);
    fflush(file);
}

int main(int count, char **args) {
    if (count < 2) return 94;
    behaviour = args[1];
    if (is("judge")) return judge(args[2]);
    if (is("validate")) return scanf("%ld", &(long){0}) == 1 ? ACCEPT : REJECT;
    if (is("writes-elsewhere")) flood(fopen("/dev/null", "w"), 2 << 20), flood(stderr, 1 << 16);
    if (is("floods")) flood(stdout, 2 << 20);

    long number;
    while (scanf("%ld", &number) == 1 && number > 0) {
        if (is("crashes")) abort();
        if (is("quits")) return 0;
        if (is("loops")) for (;;) {}
        if (is("never-flushes")) printf("%ld\n", number + 1);
        else say(number + (strncmp(behaviour, "wrong", 5) ? 1 : 2));
        if (is("wrong-then-crashes")) abort();
        if (is("wrong-then-writes")) for (;;) say(0);
        if (is("wrong-then-sleeps")) sleep(120), fopen("../../awake", "w");
    }
    if (is("wrong-then-asserts") || is("crashes-at-the-end")) abort();
    if (is("talks-on")) usleep(50000), flood(stdout, 1 << 18);
    if (is("detaches") && fork() == 0) setsid(), sleep(120);
    return 0;
}
