/* One step, by simplified Newton iteration on a Jacobian of differences. */
#include "radau.h"

void differentiate(Stepper *s, const double *y) {
    double moved[STATES], base[STATES];
    evaluate(&s->run, y);
    memcpy(base, s->run.rate, sizeof base), memcpy(moved, y, sizeof moved);
    for (int c = 0; c < s->n; c++) {
        moved[c] += 1e-7 * s->scale[c] + 1e-11 * fabs(y[c]);
        evaluate(&s->run, moved);
        for (int r = 0; r < s->n; r++)
            s->jacobian[r][c] = (s->run.rate[r] - base[r]) / (moved[c] - y[c]) * s->scale[c] / s->scale[r];
        moved[c] = y[c];
    }
    s->factored_for = 0;
}

static double size(Complex z) { return fabs(creal(z)) + fabs(cimag(z)); }

static void factorise(Stepper *s, double h) {
    for (int root = 0, n = s->n; root < ROOTS; root++) {
        Complex(*a)[STATES] = s->lu[root];
        for (int r = 0; r < n; r++)
            for (int c = 0; c < n; c++) a[r][c] = (r == c ? s->method->roots[root] : 0) - h * s->jacobian[r][c];
        for (int k = 0; k < n; k++) {
            int best = k;
            for (int r = k + 1; r < n; r++)
                if (size(a[r][k]) > size(a[best][k])) best = r;
            s->pivot[root][k] = best;
            for (int c = 0; c < n && best != k; c++) {
                Complex kept = a[k][c];
                a[k][c] = a[best][c], a[best][c] = kept;
            }
            a[k][k] = 1 / a[k][k];
            for (int r = k + 1; r < n; r++)
                if (size(a[r][k] *= a[k][k]))
                    for (int c = k + 1; c < n; c++) a[r][c] -= a[r][k] * a[k][c];
        }
    }
    s->factored_for = h;
}

static void solve(const Stepper *s, int root, Complex *x) {
    for (int k = 0; k < s->n; k++) {
        Complex sum = x[s->pivot[root][k]];
        x[s->pivot[root][k]] = x[k];
        for (int c = 0; c < k; c++) sum -= s->lu[root][k][c] * x[c];
        x[k] = sum;
    }
    for (int k = s->n - 1; k >= 0; k--) {
        Complex sum = x[k];
        for (int c = k + 1; c < s->n; c++) sum -= s->lu[root][k][c] * x[c];
        x[k] = sum * s->lu[root][k][k];
    }
}

/* One step, which leaves the guards at its stages. Returns 0 if Newton's iteration fails. */
int collocate(Stepper *s, const double *y, double h, double *end) {
    const Method *m = s->method;
    int n = s->n;
    double z[STAGES][STATES] = {0}, stage[STATES], residual[STAGES][STATES], change = INFINITY, before = INFINITY;
    if (h != s->factored_for) factorise(s, h);
    for (int round = 0;; round++) {
        int converged = change < 0.01 || (change < 1 && change > before / 2);
        if (!converged && (round > 12 || (round > 2 && !(change < before)))) return 0;
        memcpy(end, y, s->total * sizeof *y);
        for (int k = 0; k < STAGES; k++) {
            for (int i = 0; i < n; i++) stage[i] = y[i] + z[k][i];
            if (round || !k) evaluate(&s->run, stage);
            if (!round || converged) memcpy(s->guards[converged ? k + 1 : 0], s->run.guard, s->run.guards * sizeof *y);
            for (int i = n; i < s->total && converged; i++) end[i] += h * m->weights[k] * s->run.rate[i];
            for (int i = 0; i < n && !converged; i++) {
                residual[k][i] = h * s->run.rate[i];
                for (int l = 0; l < STAGES; l++) residual[k][i] -= m->inverse[k][l] * z[l][i];
            }
        }
        if (converged) break;
        Complex x[ROOTS][STATES] = {0};
        for (int root = 0; root < ROOTS; root++) {
            for (int k = 0; k < STAGES; k++)
                for (int i = 0; i < n; i++) x[root][i] += m->left[root][k] * (residual[k][i] / s->scale[i]);
            solve(s, root, x[root]);
        }
        before = change, change = 0;
        for (int k = 0; k < STAGES; k++)
            for (int i = 0; i < n; i++) {
                double step = 0;
                for (int root = 0; root < ROOTS; root++) step += creal(m->right[root][k] * x[root][i]) * s->scale[i];
                z[k][i] += step;
                if (!(fabs(step) <= change * s->allowed[i])) change = fabs(step) / s->allowed[i];
            }
    }
    memcpy(end, stage, n * sizeof *y);
    return 1;
}
