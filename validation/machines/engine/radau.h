/* Radau IIA of order 9. engine/__init__.py computes the Method. */
#include <complex.h>

#include "train.h"

typedef double complex Complex;
enum { ROOTS = 3 };

typedef struct {
    /* The inverse of the Butcher matrix, and its eigenvalues with their vectors, one of each conjugate pair. */
    double nodes[STAGES], weights[STAGES], inverse[STAGES][STAGES], grid[GRID][STAGES + 1];
    Complex roots[ROOTS], left[ROOTS][STAGES], right[ROOTS][STAGES];
} Method;

typedef struct {
    Run run;
    const Method *method;
    int n, total;
    double allowed[TOTALS], scale[TOTALS], threshold[GUARDS], jacobian[STATES][STATES], factored_for;
    double guards[STAGES + 1][GUARDS];
    Complex lu[ROOTS][STATES][STATES];
    int pivot[ROOTS][STATES];
} Stepper;

void differentiate(Stepper *s, const double *y);
int collocate(Stepper *s, const double *y, double h, double *end);
