/* Reads a number n, does some work, and prints n.
 *
 * usage: work STEPS [linear|sort|quadratic|cubic]
 * STEPS steps are taken whatever n is, as a runtime's start-up would be. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile uint64_t state = 1;

/* Each step needs the one before, so no compiler or processor can overlap them. */
static uint64_t step(long steps) {
    uint64_t x = state;
    for (long i = 0; i < steps; i++) x = (x ^ x >> 29) * 6364136223846793005u + 1;
    return state = x;
}

static int order(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

int main(int argc, char **argv) {
    long n = 0;
    const char *growth = argc > 2 ? argv[2] : "";
    if (argc < 2) return 2;
    if (scanf("%ld", &n) != 1) n = 0;
    step(atol(argv[1]));
    if (!strcmp(growth, "linear")) step(n);
    if (!strcmp(growth, "quadratic"))
        for (long i = 0; i < n; i++) step(i);
    if (!strcmp(growth, "cubic"))
        for (long i = 0; i < n; i++)
            for (long j = 0; j < n; j++) step(n);
    if (!strcmp(growth, "sort")) {
        uint64_t *keys = malloc(n * sizeof *keys);
        if (!keys) return 1;
        for (long i = 0; i < n; i++) keys[i] = step(1);
        qsort(keys, n, sizeof *keys, order);
        state = keys[0];
    }
    printf("%ld\n", n);
}
