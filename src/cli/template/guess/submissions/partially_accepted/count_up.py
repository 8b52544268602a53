"""Tries 1, 2, 3 and so on, which is enough for a small n."""

for guess in range(1, int(input()) + 1):
    print(guess, flush=True)
    if input() == "correct":
        break
