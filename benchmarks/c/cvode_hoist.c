/* examples/hoist, with one output. */

enum { MOTOR_TORQUE = FIRST_OWN, DRUM_TORQUE, MOTOR_SPEED, REFERENCES };
/* States: two speeds, the contact's spring force, and the stick deflection over its limit. */
enum { MOTOR, DRUM, SPRING, STICK, STATES, MOVING = STATES, GUARDS = 1 };
static const double SCALES[STATES] = {1, 1.0 / 40, 100, 1};

static const double ROTOR = 2e-4, LOAD = 0.5, WORM_RADIUS = 0.02, WHEEL_RADIUS = 0.08;
static const double SINE = 0.09950371902099892, COSINE = 0.9950371902099892; /* of the lead angle, atan(0.1) */
static const double FLANK = 0.9396926207859084;                              /* cos(20 deg) */
static const double STIFFNESS = 1e8, DAMPING = 2e4, COULOMB = 0.11, STATIC = 0.14;
static const double STICK_DISTANCE = 1e-5, STICK_DAMPING = 1e4;

struct Model {
    double values[REFERENCES], y[STATES];
    int sliding; /* its direction, or 0 */
};

static void start(Model *hoist) {}

static inline double slip_of(const double *y) { return WORM_RADIUS * COSINE * y[MOTOR] + WHEEL_RADIUS * SINE * y[DRUM]; }

static inline int mode_of(const Model *hoist, const double *y) {
    if (hoist->values[EVENTS]) return hoist->sliding;
    return fabs(y[STICK]) >= 1 && y[STICK] * slip_of(y) > 0 ? (y[STICK] > 0 ? 1 : -1) : 0;
}

static inline void equations(const Model *hoist, int sliding, double time, const double *y, double *rate) {
    double closing = FLANK * (WORM_RADIUS * SINE * y[MOTOR] - WHEEL_RADIUS * COSINE * y[DRUM]), slip = slip_of(y);
    double normal = y[SPRING] + DAMPING * closing, axial = FLANK * normal;
    double friction = sliding ? COULOMB * fabs(normal) * sliding : STATIC * fabs(normal) * y[STICK] + STICK_DAMPING * slip;
    rate[MOTOR] = (hoist->values[MOTOR_TORQUE] - WORM_RADIUS * (axial * SINE + friction * COSINE)) * (1 / ROTOR);
    rate[DRUM] = (hoist->values[DRUM_TORQUE] + WHEEL_RADIUS * (axial * COSINE - friction * SINE)) * (1 / LOAD);
    rate[SPRING] = STIFFNESS * closing;
    rate[STICK] = sliding ? 0 : slip * (1 / STICK_DISTANCE);
}

static void guards(const Model *hoist, double time, const double *y, double *values) {
    *values = (hoist->sliding ? hoist->sliding * slip_of(y) : 1 - fabs(y[STICK])) + 1e-12; /* not 0 as a mode begins */
}

static void after_event(Model *hoist, double time) {
    hoist->y[STICK] = copysign(1, hoist->y[STICK]);
    hoist->sliding = hoist->sliding ? 0 : hoist->y[STICK];
}

static void after_jump(Model *hoist, double time) {}

static inline double output(const Model *hoist, double time, unsigned reference) { return hoist->y[MOTOR]; }
