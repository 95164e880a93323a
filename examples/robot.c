/* Drives robots from lines of numbers: the time, each robot's x, y and heading, the number of sheep, and their x and y.
 *
 *   cargo build --release -p sheepdog-c
 *   cc -O2 -I runtime/c examples/robot.c target/release/libsheepdog_c.a -lm -o robot
 *   sheepdog export --world robotarium --format c --out lab.dog
 *   echo "0  -1.5 0 0  1  0.8 0.2" | ./robot lab.dog 1
 */

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "sheepdog.h"

enum { MOST = 1000 };

static int read_numbers(double *numbers, size_t count) {
    for (size_t at = 0; at < count; at++) {
        if (scanf("%lf", &numbers[at]) != 1) return 0;
    }
    return 1;
}

int main(int count, char **arguments) {
    static double poses[3 * MOST], sheep[2 * MOST], speeds[2 * MOST];
    if (count != 3) return fprintf(stderr, "usage: robot FILE DOGS\n"), EXIT_FAILURE;
    size_t dogs = strtoul(arguments[2], NULL, 10), frames = 0;
    SheepdogTeam *team;
    int code = sheepdog_load(arguments[1], dogs, 0, 0, 0, &team);
    SheepdogFrame frame = {.sheep = sheep};
    clock_t spent = 0;
    while (code == SHEEPDOG_OK && read_numbers(&frame.time, 1) && read_numbers(poses, 3 * dogs) &&
           scanf("%zu", &frame.sheep_count) == 1 && frame.sheep_count <= MOST && read_numbers(sheep, 2 * frame.sheep_count)) {
        clock_t start = clock();
        code = sheepdog_drive(team, poses, &frame, speeds);
        spent += clock() - start;
        frames++;
        for (size_t at = 0; at < 2 * dogs; at++) printf("%.17g%c", speeds[at], at + 1 < 2 * dogs ? ' ' : '\n');
        fflush(stdout);
    }
    if (code != SHEEPDOG_OK) {
        fprintf(stderr, "error: %s\n", sheepdog_error());
    } else if (frames > 0) {
        fprintf(stderr, "%.4f ms a call\n%s\n", 1e3 * spent / CLOCKS_PER_SEC / frames, sheepdog_status(team));
    }
    sheepdog_free(team);
    return code;
}
