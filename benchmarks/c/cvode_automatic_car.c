/* examples/automatic_car, in four speeds. The clutches' pressures are known in closed form, so they are no states. */

enum { PEDAL = FIRST_OWN, BRAKE_PEDAL, SPEED, CRANK_SPEED, TURBINE_SPEED, FUEL, REFERENCES = FUEL + 9 };
enum { A, B, C, D, E, LOCKUP, ROAD, FRICTIONS, GUARDS }; /* ROAD is the brakes and the rolling resistance */
/* After the fuel come the energies lost in the engine, the converter, and A to LOCKUP, in the order of their outputs. */
enum { CRANK, TURBINE, CARRIER, SHAFT, SPEEDS, OPENING = SPEEDS, MOVING, STATES = MOVING + 9 };
static const double SCALES[STATES] = {10, 10, 10, 10, 0.03, 3e-3, 1e4, 1e3, 100, 100, 100, 100, 100, 100};

static const double FRONT = 71.0 / 108, LEVER = 0.32 / 3.4;
#define SMALL_SUN -54.0 / 31, 85.0 / 31
#define LARGE_SUN 123.0 / 38, -85.0 / 38
/* Each is a sum of the speeds: the slips, then the rotors' speeds. */
static const double SLIPS[FRICTIONS][SPEEDS] = {
    {0, -71.0 / 108, SMALL_SUN}, {0, -71.0 / 108, LARGE_SUN}, {0, 0, LARGE_SUN}, {0, 0, 1, 0}, {0, -1, 1, 0}, {-1, 1, 0, 0}, {0, 0, 0, 1}};
static const double ROTORS[][SPEEDS] = {{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}, {0, 0, SMALL_SUN}, {0, 0, LARGE_SUN}};
static const double CAPACITIES[ROAD] = {900, 600, 420, 1620, 600, 320};
static const char CLOSED[6][ROAD] = {{1, 0, 0, 1}, {1, 0, 1}, {1, 1, 0, 0, 0, 1}, {1, 0, 0, 0, 1, 1}, {0, 1, 0, 0, 1, 1}, {0, 0, 1, 0, 1, 1}};
static const double UPSHIFTS[6][2] = {{4, 12}, {8, 22}, {12, 33}, {16, 44}, {20, 58}, {1e3, 1e3}};
static const double DOWNSHIFTS[6][2] = {{-1, -1}, {2, 9}, {6, 18}, {9.5, 28}, {13, 38}, {17, 51}};
static const double ENGINE_SPEEDS[] = {80, 200, 400, 620}, DRAGS[] = {14, 18, 27, 40}, FIRED[] = {144, 233, 267, 235};
static const double SPEED_RATIOS[] = {0, 0.4, 0.7, 0.87, 0.95, 1}, TORQUE_RATIOS[] = {2, 1.55, 1.2, 1, 1, 1};
static const double PUMPING[] = {1 / (14.5 * 14.5), 1 / (15.5 * 15.5), 1 / (18.0 * 18), 1 / (21.5 * 21.5), 1 / (31.0 * 31), 0};

struct Model {
    double values[REFERENCES], y[STATES];
    int gear, direction[FRICTIONS]; /* from 0; of slip, or 0 while stuck */
    double shifted_at, ready_at, pressures[ROAD]; /* at that shift */
    double responses[SPEEDS + FRICTIONS][SPEEDS]; /* to the free torques: accelerations, then the stuck ones' torques */
};

static inline double dot(const double *a, const double *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]; }

static inline double demand_of(const Model *car, double crank) { return clip(fmax(car->values[PEDAL], (85 - crank) * (1.0 / 30)), 0, 1); }

static inline void find_limits(const Model *car, double time, double *limits) {
    double slow = exp(-2 * (time - car->shifted_at)), fast = slow * slow * slow * slow * slow; /* lags of 0.5 and 0.1 s */
    for (int i = 0; i < ROAD; i++)
        limits[i] = CAPACITIES[i] * (CLOSED[car->gear][i] + (car->pressures[i] - CLOSED[car->gear][i]) * (i == LOCKUP ? slow : fast));
    limits[ROAD] = car->values[BRAKE_PEDAL] * (4000 / 3.4) + 160 * LEVER;
}

/* One that has all but opened can never stick, so it needs no events. */
static inline bool is_open(const Model *car, int i, const double *limits) { return i < ROAD && !CLOSED[car->gear][i] && limits[i] < 1e-3; }

/* All torques but those of what is stuck, and the rates of the fuel and the energies. */
static inline void find_torques(const Model *car, const double *y, const double *limits, double *torques, double *flows) {
    double share, crank = y[CRANK], turbine = y[TURBINE], faster = fmax(crank, turbine), ratio = fmin(crank, turbine) / faster;
    int row = row_of(crank, ENGINE_SPEEDS, 4, &share);
    double drag = between(DRAGS, row, share), fired = y[OPENING] * between(FIRED, row, share) * clip((650 - crank) * (1.0 / 13), 0, 1);
    row = row_of(ratio, SPEED_RATIOS, 6, &share);
    double pumped = between(PUMPING, row, share) * faster * faster * (crank >= turbine ? 1 : -1);
    double gain = crank >= turbine ? between(TORQUE_RATIOS, row, share) : 1, passed = pumped * (gain * ratio > 1 ? 1 / ratio : gain);
    torques[CRANK] = fired - drag - pumped, torques[TURBINE] = passed, torques[CARRIER] = 0;
    torques[SHAFT] = -0.42 * LEVER * LEVER * LEVER * y[SHAFT] * fabs(y[SHAFT]);
    flows[0] = fired * crank * (1 / (0.38 * 43e6)), flows[1] = drag * crank, flows[2] = pumped * crank - passed * turbine;
#pragma unroll
    for (int i = 0; i < FRICTIONS; i++) {
        double slip = dot(SLIPS[i], y), torque = is_open(car, i, limits) ? copysign(limits[i], slip) : car->direction[i] * limits[i];
        for (int j = 0; j < SPEEDS; j++)
            if (SLIPS[i][j]) torques[j] -= torque * SLIPS[i][j];
        if (i < ROAD) flows[3 + i] = torque * slip;
    }
}

static inline int mode_of(const Model *car, const double *y) { return 0; }

static inline void equations(const Model *car, int mode, double time, const double *y, double *rate) {
    double limits[FRICTIONS], torques[SPEEDS];
    find_limits(car, time, limits);
    find_torques(car, y, limits, torques, rate + MOVING);
    for (int i = 0; i < SPEEDS; i++) rate[i] = dot(car->responses[i], torques);
    rate[OPENING] = (demand_of(car, y[CRANK]) - y[OPENING]) * 10;
}

static inline double above_upshift(const Model *car, const double *y) { return y[SHAFT] * LEVER - between(UPSHIFTS[car->gear], 0, car->values[PEDAL]); }

static inline double shift_guard(const Model *car, double time, const double *y) {
    double above_downshift = y[SHAFT] * LEVER - between(DOWNSHIFTS[car->gear], 0, car->values[PEDAL]);
    return fmax(car->ready_at - time, fmin(-above_upshift(car, y), above_downshift));
}

static void guards(const Model *car, double time, const double *y, double *values) {
    double limits[FRICTIONS], torques[SPEEDS], flows[STATES - MOVING];
    find_limits(car, time, limits);
    find_torques(car, y, limits, torques, flows);
    for (int i = 0; i < FRICTIONS; i++)
        values[i] = !car->direction[i]       ? limits[i] - fabs(dot(car->responses[SPEEDS + i], torques))
                    : is_open(car, i, limits) ? 1
                                              : car->direction[i] * dot(SLIPS[i], y) + 1e-9;
    values[FRICTIONS] = shift_guard(car, time, y);
}

/* Inverts the masses, bordered by what is stuck, and takes the last slip out of that. */
static void find_responses(Model *car) {
    enum { SIZE = SPEEDS + FRICTIONS };
    const double inertias[] = {0.2, 0.05 + 0.02 * FRONT * FRONT, 0.03, 1600 * LEVER * LEVER, 0.008, 0.012};
    double m[SIZE][SIZE + SPEEDS] = {0}, momenta[SPEEDS];
    for (int i = 0; i < SPEEDS; i++) {
        for (int rotor = 0; rotor < 6; rotor++)
            for (int j = 0; j < SPEEDS; j++) m[i][j] += inertias[rotor] * ROTORS[rotor][i] * ROTORS[rotor][j];
        for (int k = 0; k < FRICTIONS; k++) m[i][SPEEDS + k] = m[SPEEDS + k][i] = car->direction[k] ? 0 : SLIPS[k][i];
        m[i][SIZE + i] = 1, momenta[i] = dot(m[i], car->y);
    }
    for (int k = 0; k < FRICTIONS; k++) m[SPEEDS + k][SPEEDS + k] = car->direction[k] != 0;
    for (int k = 0; k < SIZE; k++)
        for (int i = 0; i < SIZE; i++) {
            double factor = i == k ? 0 : m[i][k] / m[k][k];
            for (int j = k; j < SIZE + SPEEDS; j++) m[i][j] -= factor * m[k][j];
        }
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SPEEDS; j++) car->responses[i][j] = m[i][SIZE + j] / m[i][i];
    for (int i = 0; i < SPEEDS; i++) car->y[i] = dot(car->responses[i], momenta);
}

static void shift(Model *car, double time, const double *limits) {
    for (int i = 0; i < ROAD; i++) {
        car->pressures[i] = limits[i] / CAPACITIES[i];
        if (is_open(car, i, limits)) car->direction[i] = dot(SLIPS[i], car->y) < 0 ? -1 : 1;
    }
    car->gear += above_upshift(car, car->y) >= 0 ? 1 : -1;
    car->shifted_at = time, car->ready_at = time + 0.93;
}

/* What has stopped slipping sticks. Then whatever is most overloaded lets go, until nothing is. */
static void after_event(Model *car, double time) {
    double limits[FRICTIONS], values[GUARDS], torques[SPEEDS], flows[STATES - MOVING];
    find_limits(car, time, limits);
    guards(car, time, car->y, values);
    for (int i = 0; i < FRICTIONS; i++)
        if (values[i] <= 0) car->direction[i] = 0;
    if (values[FRICTIONS] <= 0) shift(car, time, limits);
    for (;;) {
        int worst = -1;
        find_responses(car);
        guards(car, time, car->y, values);
        for (int i = 0; i < FRICTIONS; i++)
            if (!car->direction[i] && values[i] <= (worst < 0 ? 1e-9 : values[worst])) worst = i;
        if (worst < 0) return;
        find_torques(car, car->y, limits, torques, flows);
        car->direction[worst] = dot(car->responses[SPEEDS + worst], torques) < 0 ? -1 : 1;
    }
}

static void after_jump(Model *car, double time) { after_event(car, time); }

static void start(Model *car) {
    car->y[CRANK] = 78, car->y[OPENING] = demand_of(car, 78);
    for (int i = 0; i < ROAD; i++) car->pressures[i] = CLOSED[0][i], car->direction[i] = !CLOSED[0][i];
    find_responses(car);
    after_event(car, 0);
}

static inline double output(const Model *car, double time, unsigned reference) {
    if (reference == SPEED) return 3.6 * LEVER * car->y[SHAFT];
    if (reference < FUEL) return car->y[reference - CRANK_SPEED];
    return car->y[MOVING + reference - FUEL] * (reference == FUEL ? 1000 : 1);
}
