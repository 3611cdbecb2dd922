/* A peer for native FMUs is three files in a row: this, a model written by hand, and cvode_driver.c.

   The model declares its value references from FIRST_OWN on and then REFERENCES, its STATES, of which only the first
   MOVING act on any rate, their SCALES, the count of its GUARDS, and a Model with `values` and `y`. It checks nothing. */
#include <malloc.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "fmi2Functions.h"

/* Value references of the settings, in the order of contenders.py. */
enum { TOLERANCE, ABSOLUTE_SHARE, MAX_ORDER, EVENTS, RESTART_ABOVE, ADAMS, FIRST_OWN };

typedef struct Model Model;
static void start(Model *);
static inline int mode_of(const Model *, const double *y); /* which is held while the Jacobian is found */
static inline void equations(const Model *, int mode, double time, const double *y, double *rate);
static void guards(const Model *, double time, const double *y, double *values); /* an event is where one falls to 0 */
static void after_event(Model *, double time);
static void after_jump(Model *, double time); /* of an input */
static inline double output(const Model *, double time, unsigned reference);

static inline double clip(double x, double low, double high) { return x < low ? low : x > high ? high : x; }

/* Returns the row that x lies above, and its share of the way to the next. A table holds its end values. */
static inline int row_of(double x, const double *xs, int count, double *share) {
    int row = 0;
    while (row < count - 2 && x > xs[row + 1]) row++;
    *share = clip((x - xs[row]) / (xs[row + 1] - xs[row]), 0, 1);
    return row;
}

static inline double between(const double *ys, int row, double share) { return ys[row] + share * (ys[row + 1] - ys[row]); }
