/* A herding dog that `sheepdog export --format c` wrote. Link with libsheepdog_c.
 *
 * Positions have the axes and the lengths of the world's file, which are metres for robots. A heading is in radians,
 * from x towards y. Arrays are rows of doubles, end to end, and a row with a NaN is an animal that the tracker has lost.
 * A team is for one thread at a time. No call unwinds or exits, unless memory runs out. */

#ifndef SHEEPDOG_H
#define SHEEPDOG_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What each call returns. sheepdog_error() gives the cause. */
enum {
    SHEEPDOG_OK = 0,
    SHEEPDOG_BAD_FILE = 1,  /* It cannot be read, is no export, or is damaged. */
    SHEEPDOG_BAD_INPUT = 2, /* The call changed nothing. */
    SHEEPDOG_BROKEN = 3     /* A fault of ours. Stop the robots, and load the team again. */
};

typedef struct SheepdogTeam SheepdogTeam;

/* All of one frame but the dogs. An array may be NULL if its count is 0. */
typedef struct SheepdogFrame {
    const double *sheep; /* Rows of x and y, in any order. */
    size_t sheep_count;
    const double *avoid; /* Rows of x, y and a radius: people, carts and strange robots. */
    size_t avoid_count;
    const size_t *stopped; /* The rows of dogs that have broken down. */
    size_t stopped_count;
    double time; /* In seconds. With NAN, a frame is one tick after the last. */
} SheepdogFrame;

/* Makes a team of so many `dogs`. It looks for so many `sheep`, or with 0 for as many as it has seen. With `black`
 * above 0, only the first so many rows must go in. `*team` is NULL after an error. */
int sheepdog_load(const char *path, size_t dogs, size_t sheep, size_t black, uint64_t seed, SheepdogTeam **team);

/* From each axle's x, y and heading to each robot's m/s and rad/s. After an error those are 0. */
int sheepdog_drive(SheepdogTeam *team, const double *poses, const SheepdogFrame *frame, double *speeds);

/* For dogs without wheels: from each one's x and y to its next. That is NaN for a lost dog, and after an error. */
int sheepdog_act(SheepdogTeam *team, const double *dogs, const SheepdogFrame *frame, double *moves);

/* Takes a shape as JSON, like {"circle": [3, 2, 0.6]}. The dogs keep what they know. */
int sheepdog_set_goal(SheepdogTeam *team, const char *shape);

/* JSON, which lasts until the team's next call of this. It is NULL after an error. */
const char *sheepdog_status(SheepdogTeam *team);

/* The cause of this thread's last error. It lasts until the next. */
const char *sheepdog_error(void);

/* It takes NULL too. */
void sheepdog_free(SheepdogTeam *team);

#ifdef __cplusplus
}
#endif

#endif
