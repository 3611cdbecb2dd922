/* examples/electric_car, which only ever moves forward. All is referred to the road. */

enum { GRADE = FIRST_OWN, SPEED, TRACTION, MOTOR_TORQUE, BATTERY, AIR, MOTOR_LOST, GEAR_LOST, BRAKES_LOST, CAR_LOST, REFERENCES };
/* The energies are in the order of their outputs. */
enum { VELOCITY, INTEGRAL, DEMAND, MOVING, STATES = MOVING + 6, GUARDS = 1 };
static const double SCALES[STATES] = {0.1, 500, 10, 1e4, 1e3, 1e3, 1e3, 1e3, 1e3};

#define RPM (M_PI / 30)
enum { KNOTS = 13, SPEEDS = 5, TORQUES = 4 };
static const double CYCLE_TIMES[KNOTS] = {0, 2, 10, 18, 24, 29, 37, 47, 65, 76, 81, 86, 90};
static const double CYCLE_SPEEDS[KNOTS] = {0, 0, 50, 50, 0, 0, 60, 100, 100, 55, 55, 0, 0}; /* km/h */
static const double MAP_SPEEDS[SPEEDS] = {500 * RPM, 2000 * RPM, 4000 * RPM, 8000 * RPM, 11000 * RPM};
static const double MAP_TORQUES[TORQUES] = {10, 60, 140, 250};
static const double EFFICIENCIES[SPEEDS][TORQUES] = {
    {0.8, 0.85, 0.77, 0.66}, {0.85, 0.94, 0.92, 0.88}, {0.84, 0.96, 0.95, 0.93}, {0.79, 0.95, 0.95, 0.95}, {0.74, 0.93, 0.93, 0.93}};
static const double LEVER = 9 / 0.31, ROTOR_MASS = 0.04 * (9 / 0.31) * (9 / 0.31), MASS = 1650 + 3.5 / (0.31 * 0.31);
static const double WEIGHT = 1650 * 9.80665, ROLLING = 140, LINEAR_DRAG = 1.5, AIR_DRAG = 0.36, GEAR_EFFICIENCY = 0.97;
static const double GAIN = 5000, INTEGRAL_TIME = 1.5, REGENERATION = 2000, LAG = 0.05, MOST_TORQUE = 250, MOST_POWER = 90e3;

struct Model {
    double values[REFERENCES], y[STATES], losses[SPEEDS][TORQUES];
    double rolling, downhill; /* forces on this grade */
    bool moves;
};

typedef struct {
    double error, traction, torque, braking, rolling, air, in_gear, acceleration;
} Forces;

/* As if it moved. */
static inline Forces forces_of(const Model *car, double time, const double *y) {
    Forces f;
    double share, v = y[VELOCITY];
    int row = row_of(time, CYCLE_TIMES, KNOTS, &share);
    f.error = between(CYCLE_SPEEDS, row, share) * (1 / 3.6) - v;
    double asked = GAIN * f.error + y[INTEGRAL];
    double envelope = v * LEVER * MOST_TORQUE > MOST_POWER ? MOST_POWER / (v * LEVER) : MOST_TORQUE;
    f.traction = fmax(asked, -REGENERATION * clip(0.5 * v, 0, 1));
    f.torque = clip(y[DEMAND], -envelope, envelope);
    f.braking = f.traction - asked, f.rolling = car->rolling + LINEAR_DRAG * v, f.air = AIR_DRAG * v * v;
    double push = f.torque * LEVER, load = f.braking + f.rolling + f.air + car->downhill;
    double passed = push * MASS + load * ROTOR_MASS > 0 ? GEAR_EFFICIENCY : 1 / GEAR_EFFICIENCY;
    f.acceleration = (passed * push - load) / (MASS + passed * ROTOR_MASS);
    f.in_gear = (push - ROTOR_MASS * f.acceleration) * (1 - passed);
    return f;
}

static inline int mode_of(const Model *car, const double *y) { return car->moves; }

static inline void equations(const Model *car, int moves, double time, const double *y, double *rate) {
    Forces f = forces_of(car, time, y);
    double v = y[VELOCITY], along, across;
    int row = row_of(v * LEVER, MAP_SPEEDS, SPEEDS, &along), column = row_of(fabs(f.torque), MAP_TORQUES, TORQUES, &across);
    double heats[] = {between(car->losses[row], column, across), between(car->losses[row + 1], column, across)};
    double heat = between(heats, 0, along);
    double powers[] = {f.torque * LEVER * v + heat, f.air * v, heat, f.in_gear * v, f.braking * v, (f.rolling + f.air) * v};
    rate[VELOCITY] = moves ? f.acceleration : 0;
    rate[INTEGRAL] = GAIN / INTEGRAL_TIME * f.error;
    rate[DEMAND] = (f.traction * (1 / LEVER) - y[DEMAND]) * (1 / LAG);
    memcpy(rate + MOVING, powers, sizeof powers);
}

static void guards(const Model *car, double time, const double *y, double *values) {
    *values = (car->moves ? y[VELOCITY] : -forces_of(car, time, y).acceleration) + 1e-12;
}

static void after_event(Model *car, double time) {
    car->y[VELOCITY] = 0;
    car->moves = !car->moves;
}

static void after_jump(Model *car, double time) {
    double grade = car->values[GRADE], cosine = 1 / sqrt(1 + grade * grade);
    car->rolling = ROLLING * cosine, car->downhill = WEIGHT * grade * cosine;
    car->moves |= forces_of(car, time, car->y).acceleration > 0;
}

static void start(Model *car) {
    for (int i = 0; i < SPEEDS; i++)
        for (int j = 0; j < TORQUES; j++) car->losses[i][j] = MAP_SPEEDS[i] * MAP_TORQUES[j] * (1 / EFFICIENCIES[i][j] - 1);
    after_jump(car, 0);
}

static inline double output(const Model *car, double time, unsigned reference) {
    if (reference == SPEED) return 3.6 * car->y[VELOCITY];
    if (reference >= BATTERY) return car->y[MOVING + reference - BATTERY] / (reference <= AIR ? 3600 : 1);
    Forces f = forces_of(car, time, car->y);
    return reference == TRACTION ? f.traction : f.torque;
}
