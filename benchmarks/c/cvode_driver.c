
/* ---- CVODE on the model above, behind the few FMI 2 calls that the master makes ----

   CasADi's wheel exports an optimised CVODES 2, but neither its headers nor its dense solver, so a dense LU is written
   here and put in the place of its linear solver. */

typedef struct Vector *Vector;
enum { CV_ADAMS = 1, CV_BDF = 2, CV_NEWTON = 2, CV_NORMAL = 1, CV_ROOT_RETURN = 2, PREC_LEFT = 1 };
Vector N_VMake_Serial(long length, double *data);
void N_VDestroy_Serial(Vector);
double *N_VGetArrayPointer_Serial(Vector);
void *CVodeCreate(int method, int iteration);
void CVodeFree(void **);
int CVodeInit(void *, int (*rates)(double, Vector, Vector, void *), double time, Vector state);
int CVodeReInit(void *, double time, Vector state);
int CVodeRootInit(void *, int count, int (*guards)(double, Vector, double *, void *));
int CVodeSVtolerances(void *, double relative, Vector absolute);
int CVodeSetUserData(void *, void *);
int CVodeSetRootDirection(void *, int *);
int CVodeSetMaxOrd(void *, int);
int CVodeSetMaxNumSteps(void *, long);
int CVodeSetErrFile(void *, void *);
int CVodeSetStopTime(void *, double);
int CVode(void *, double until, Vector state, double *reached, int task);
int CVSpgmr(void *, int preconditioning, int dimension);
int CVSpilsSetPreconditioner(void *, void *setup, void *solve);

typedef struct {
    Model model;
    double time, factors[STATES][MOVING];
    const double *gamma_ratio; /* CVODE's own: gamma now, over that of the factors */
    bool jumped; /* an input changed by more than RESTART_ABOVE */
    Vector state;
    void *cvode;
} Peer;

static int rates(double time, Vector state, Vector rate, void *peer) {
    const double *y = N_VGetArrayPointer_Serial(state);
    equations(peer, mode_of(peer, y), time, y, N_VGetArrayPointer_Serial(rate));
    return 0;
}

static int roots(double time, Vector state, double *values, void *peer) {
    guards(peer, time, N_VGetArrayPointer_Serial(state), values);
    return 0;
}

/* ---- The Newton system, I - gamma J ---- */

static Peer *stepping; /* CVODE gives its linear solver no user data */

/* Without the headers, a field of CVODE's memory is found by its content. The first factoring has rl1, gamma, gammap
   and gamrat, which lie in a row, at known values. */
static const double *find_gamma_ratio(void *cvode, double gamma) {
    const double *words = cvode, row[] = {1, gamma, gamma, 1};
    for (size_t i = 0; i + 4 <= malloc_usable_size(cvode) / sizeof *words; i++)
        if (!memcmp(words + i, row, sizeof row)) return words + i + 3;
    return NULL;
}

/* LU in place, with the pivots inverted. The diagonal serves as pivots. The columns past MOVING are those of I. */
static int factor(double time, Vector state, Vector rate, int reusable, int *renewed, double gamma, void *data) {
    Peer *peer = data;
    if (!peer->gamma_ratio && !(peer->gamma_ratio = find_gamma_ratio(peer->cvode, gamma))) return -1;
    const double *y = N_VGetArrayPointer_Serial(state), *here = N_VGetArrayPointer_Serial(rate);
    double (*m)[MOVING] = peer->factors;
    int mode = mode_of(data, y);
    for (int j = 0; j < MOVING; j++) {
        double moved[STATES], there[STATES], change = 1e-8 * (1 + fabs(y[j]));
        memcpy(moved, y, sizeof moved);
        moved[j] += change;
        equations(data, mode, time, moved, there);
        for (int i = 0; i < STATES; i++) m[i][j] = (i == j) - gamma / change * (there[i] - here[i]);
    }
    for (int k = 0; k < MOVING; k++) {
        m[k][k] = 1 / m[k][k];
        for (int i = k + 1; i < STATES; i++) {
            m[i][k] *= m[k][k];
            for (int j = k + 1; j < MOVING; j++) m[i][j] -= m[i][k] * m[k][j];
        }
    }
    *renewed = true;
    return 0;
}

/* In place. The last scaling makes up for a gamma that has changed, as CVODE's own dense solver does for BDF. */
static int solve(void *cvode, Vector given, Vector weights, Vector state, Vector rate) {
    double (*m)[MOVING] = stepping->factors, *b = N_VGetArrayPointer_Serial(given);
    double x[STATES], scale = stepping->model.values[ADAMS] ? 1 : 2 / (1 + *stepping->gamma_ratio);
    memcpy(x, b, sizeof x);
    for (int i = 1; i < STATES; i++)
        for (int j = 0; j < i && j < MOVING; j++) x[i] -= m[i][j] * x[j];
    for (int i = MOVING - 1; i >= 0; i--) {
        for (int j = MOVING - 1; j > i; j--) x[i] -= m[i][j] * x[j];
        x[i] *= m[i][i];
    }
    for (int i = 0; i < STATES; i++) b[i] = scale * x[i];
    return 0;
}

/* Attaching GMRES fills five empty pointers in a row: linit, lsetup, lsolve, lfree and lmem. Its lsetup only calls
   `factor`, and its lsolve is replaced, so GMRES never runs. Returns 0 on success. */
static int attach_dense_solver(void *cvode) {
    size_t count = malloc_usable_size(cvode) / sizeof(void *), filled = 0;
    void **words = cvode, *before[count];
    memcpy(before, words, sizeof before);
    if (CVSpgmr(cvode, PREC_LEFT, 1) || CVSpilsSetPreconditioner(cvode, factor, solve)) return -1;
    for (size_t i = 0; i < count; i++) {
        filled = !before[i] && words[i] ? filled + 1 : 0;
        if (filled == 5) {
            words[i - 2] = solve;
            return 0;
        }
    }
    return -1;
}

/* ---- FMI ---- */

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String resources,
                              const fmi2CallbackFunctions *callbacks, fmi2Boolean visible, fmi2Boolean logging) {
    return calloc(1, sizeof(Peer));
}

fmi2Status fmi2ExitInitializationMode(fmi2Component instance) {
    Peer *peer = instance;
    double unit = peer->model.values[TOLERANCE] * peer->model.values[ABSOLUTE_SHARE];
    double absolute[STATES];
    for (int i = 0; i < STATES; i++) absolute[i] = unit * SCALES[i];
    start(&peer->model);
    Vector tolerances = N_VMake_Serial(STATES, absolute);
    peer->state = N_VMake_Serial(STATES, peer->model.y);
    void *cvode = peer->cvode = CVodeCreate(peer->model.values[ADAMS] ? CV_ADAMS : CV_BDF, CV_NEWTON);
    int falling[GUARDS];
    for (int i = 0; i < GUARDS; i++) falling[i] = -1;
    int failed = CVodeInit(cvode, rates, 0, peer->state) || CVodeSetUserData(cvode, peer) ||
                 CVodeSVtolerances(cvode, peer->model.values[TOLERANCE], tolerances) ||
                 CVodeSetMaxOrd(cvode, peer->model.values[MAX_ORDER]) || CVodeSetMaxNumSteps(cvode, 10000) ||
                 CVodeSetErrFile(cvode, NULL) || attach_dense_solver(cvode);
    if (peer->model.values[EVENTS])
        failed = failed || CVodeRootInit(cvode, GUARDS, roots) || CVodeSetRootDirection(cvode, falling);
    N_VDestroy_Serial(tolerances);
    peer->jumped = false;
    return failed ? fmi2Error : fmi2OK;
}

fmi2Status fmi2DoStep(fmi2Component instance, double time, double step, fmi2Boolean forward) {
    Peer *peer = stepping = instance;
    double end = time + step;
    int events = 0;
    if (peer->jumped) after_jump(&peer->model, time);
    for (bool restart = peer->jumped; end - time > 1e-12; restart = true) {
        if (restart) CVodeReInit(peer->cvode, time, peer->state);
        peer->jumped = false;
        CVodeSetStopTime(peer->cvode, end);
        int outcome = CVode(peer->cvode, end, peer->state, &time, CV_NORMAL);
        if (outcome < 0 || events++ > 1000) return fmi2Error;
        if (outcome != CV_ROOT_RETURN) break;
        after_event(&peer->model, time);
        peer->jumped = end - time <= 1e-12; /* Then the restart is left to the next step */
    }
    peer->time = end;
    return fmi2OK;
}

fmi2Status fmi2SetReal(fmi2Component instance, const fmi2ValueReference *references, size_t count, const double *values) {
    Peer *peer = instance;
    for (size_t i = 0; i < count; i++) {
        peer->jumped |= fabs(values[i] - peer->model.values[references[i]]) > peer->model.values[RESTART_ABOVE];
        peer->model.values[references[i]] = values[i];
    }
    return fmi2OK;
}

fmi2Status fmi2GetReal(fmi2Component instance, const fmi2ValueReference *references, size_t count, double *values) {
    for (size_t i = 0; i < count; i++) values[i] = output(instance, ((Peer *)instance)->time, references[i]);
    return fmi2OK;
}

void fmi2FreeInstance(fmi2Component instance) {
    Peer *peer = instance;
    CVodeFree(&peer->cvode);
    N_VDestroy_Serial(peer->state);
    free(peer);
}

fmi2Status fmi2SetupExperiment(fmi2Component instance, fmi2Boolean has_tolerance, double tolerance, double start,
                               fmi2Boolean has_stop, double stop) {
    return start == 0 ? fmi2OK : fmi2Error;
}

fmi2Status fmi2EnterInitializationMode(fmi2Component instance) { return fmi2OK; }

fmi2Status fmi2GetBoolean(fmi2Component instance, const fmi2ValueReference *references, size_t count, fmi2Boolean *values) {
    return count ? fmi2Error : fmi2OK;
}
