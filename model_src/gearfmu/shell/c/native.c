/* ---- Shell: the generated C model behind it ----
   bridge.c offers the same functions for a Python slave. Each returns a status; unless that is OK,
   shell_model_message says why. References and types have been checked. */

#define SHELL_HAS_EXCHANGE 1

typedef Instance ShellModel;

static const char *shell_model_message(const ShellModel *model) { return model->message; }

static int shell_model_reset(ShellModel *model) {
    model_reset(model);
    return SHELL_OK;
}

static int shell_model_open(ShellModel *model, const char *instance_name, const char *resources) {
    (void)instance_name, (void)resources;
    (void)model_step_to_event; /* FMI 2 has no use for it */
    return shell_model_reset(model);
}

static void shell_model_close(ShellModel *model) { (void)model; }

static int shell_model_begin(ShellModel *model, double time, double tolerance, bool exchange) {
    model->importer_tolerance = tolerance;
    model_begin(model, time, exchange);
    return SHELL_OK;
}

static int shell_model_start(ShellModel *model) { return model_start(model); }

static int shell_model_step(ShellModel *model, double time, double step) { return model_step(model, time, step); }

static int shell_model_terminate(ShellModel *model) {
    (void)model;
    return SHELL_OK;
}

/* False unless all are real inputs within their bounds. */
static inline bool shell_model_sets_inputs(ShellModel *model, const uint32_t references[], size_t count,
                                           const double values[]) {
    for (size_t i = 0; i < count; i++) {
        if (references[i] > INPUT_COUNT || SHELL_VARIABLES[references[i]].type != SHELL_REAL) return false;
        if (!model_takes_input(model, references[i], values[i])) return false;
    }
    return true;
}

/* False unless all are real outputs that are at hand, and finite. */
static inline bool shell_model_gets_outputs(ShellModel *model, const uint32_t references[], size_t count,
                                            double values[]) {
    for (size_t i = 0; i < count; i++) {
        if (references[i] >= PUBLIC_COUNT || SHELL_VARIABLES[references[i]].type != SHELL_REAL) return false;
        if (!model_has_value(model, references[i]) || !isfinite(values[i] = model->values[references[i]])) return false;
    }
    return true;
}

static inline int shell_model_write(ShellModel *model, ShellType type, const uint32_t references[], size_t count,
                                    const double values[]) {
    (void)type;
    for (size_t i = 0; i < count; i++) {
        const ShellVariable *variable = &SHELL_VARIABLES[references[i]];
        /* Model Exchange lets an importer set a state by its reference too. */
        int status = variable->role == SHELL_STATE ? model_set_state(model, variable->state_index, values[i])
                                                   : model_set(model, (int)references[i], values[i]);
        if (status != SHELL_OK) return status;
    }
    return SHELL_OK;
}

static int shell_model_read(ShellModel *model, ShellType type, const uint32_t references[], size_t count,
                            double values[]) {
    bool wants_calculated = false, wants_locals = false;
    int status = SHELL_OK;
    (void)type;
    for (size_t i = 0; i < count; i++) {
        const int role = SHELL_VARIABLES[references[i]].role;
        wants_calculated |= role != SHELL_INPUT && role != SHELL_PARAMETER;
        wants_locals |= role > SHELL_OUTPUT;
    }
    /* What the importer has set can be read back even while the parameters contradict each other. */
    if (wants_locals) status = model_refresh_locals(model);
    for (size_t i = 0; wants_calculated && i < count && status == SHELL_OK && !model->is_fresh; i++)
        status = model_read(model, (int)references[i]);
    for (size_t i = 0; i < count; i++) values[i] = model->values[references[i]];
    return status;
}

#if !SHELL_HAS_UPDATES
static int shell_model_set_slopes(ShellModel *model, const uint32_t references[], size_t count, const double slopes[]) {
    int status = SHELL_OK;
    for (size_t i = 0; i < count && status == SHELL_OK; i++)
        status = model_set_slope(model, (int)references[i], slopes[i]);
    return status;
}
#endif

static int shell_model_rates(ShellModel *model, const uint32_t references[], size_t count, double rates[]) {
    const int status = model_find_rates(model);
    for (size_t i = 0; i < count; i++) rates[i] = model->work.derivative[references[i]];
    return status;
}

static int shell_model_follow(ShellModel *model, uint32_t output) { return model_follow(model, (int)output); }

/* NaN if the output is not followed. */
static int shell_model_statistic(ShellModel *model, uint32_t output, int kind, double *value) {
    *value = model_statistic(model, (int)output, kind);
    return SHELL_OK;
}

static int shell_model_save(ShellModel *model, ShellBytes *saved) {
    if (shell_copy_bytes(saved, model, STATE_SIZE)) return SHELL_OK;
    snprintf(model->message, sizeof model->message, "Out of memory.");
    return SHELL_ERROR;
}

static int shell_model_restore(ShellModel *model, const ShellBytes *saved) {
    if (saved->size != STATE_SIZE) {
        snprintf(model->message, sizeof model->message, "The state was saved on another kind of platform.");
        return SHELL_ERROR;
    }
    memcpy(model, saved->data, STATE_SIZE);
    model_resume(model);
    return SHELL_OK;
}
