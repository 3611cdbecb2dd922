/* ---- Shell: Model Exchange and directional derivatives, which only the generated C model has ---- */

static bool shell_is_exchange(Shell *shell, const char *call) {
    if (shell && !shell->run.exchange)
        shell_fail(shell, "%s is for Model Exchange, but this instance is for co-simulation.", call);
    return shell && shell->run.exchange;
}

static inline bool shell_has_size(Shell *shell, const char *call, size_t size, size_t expected) {
    if (size == expected) return true;
    shell_fail(shell, "%s was given an array of %llu values, but needs %llu.", call, (unsigned long long)size,
               (unsigned long long)expected);
    return false;
}

static bool shell_takes_vector(Shell *shell, const char *call, const double vector[], size_t size, size_t expected) {
    return shell_is_exchange(shell, call) && shell_has_size(shell, call, size, expected) &&
           shell_given(shell, call, vector || size == 0);
}

static int shell_change_mode(Shell *shell, const char *call, uint32_t from, uint32_t to) {
    if (!shell_allows(shell, call, from)) return SHELL_ERROR;
    shell->run.mode = to;
    return SHELL_OK;
}

static int shell_settle_event(Shell *shell, const char *call, ShellBoolean *has_next_time, double *next_time) {
    int status;
    if (!shell_allows(shell, call, SHELL_AT_EVENT | SHELL_AT_STEP_EVENT)) return SHELL_ERROR;
    status = shell_outcome(shell, SHELL_HAS_UPDATES && !shell->run.exchange ? model_take_event(&shell->model)
                                                                            : model_event(&shell->model));
    *has_next_time = !SHELL_HAS_WAVES && model_next_event(&shell->model) < VAST;
    if (*has_next_time) *next_time = model_next_event(&shell->model);
    return status;
}

static int shell_complete_step(Shell *shell, const char *call, ShellBoolean *enter_event_mode,
                               ShellBoolean *terminate) {
    int status;
    if (!shell_allows(shell, call, SHELL_INTEGRATING) || !shell_given(shell, call, enter_event_mode && terminate))
        return SHELL_ERROR;
    status = shell_outcome(shell, model_complete(&shell->model));
    *enter_event_mode = shell->model.event_due;
    *terminate = false;
    return status;
}

/* The standard has this and the next call in continuous-time mode only. At an event they do no harm. */
static int shell_set_time(Shell *shell, const char *call, double time) {
    return shell_allows(shell, call, SHELL_EXCHANGING) ? shell_outcome(shell, model_set_time(&shell->model, time))
                                                       : SHELL_ERROR;
}

static int shell_set_states(Shell *shell, const char *call, const double states[], size_t size) {
    if (!shell_allows(shell, call, SHELL_EXCHANGING) || !shell_takes_vector(shell, call, states, size, STATE_COUNT))
        return SHELL_ERROR;
    for (size_t i = 0; i < size; i++) { /* A call that is discarded must change nothing */
        if (!(fabs(states[i]) < VAST))
            return shell_report_trial(shell, model_set_state(&shell->model, (int)i, states[i]));
    }
    for (size_t i = 0; i < size; i++) model_set_state(&shell->model, (int)i, states[i]);
    return SHELL_OK;
}

/* Reads the states, their derivatives or the event indicators. */
static int shell_get_vector(Shell *shell, const char *call, const int references[], size_t count, double vector[],
                            size_t size) {
    if (!shell_takes_vector(shell, call, vector, size, count)) return SHELL_ERROR;
    for (size_t i = 0; i < size; i++) {
        const uint32_t reference = (uint32_t)references[i];
        const int status = shell_read(shell, SHELL_REAL, &reference, 1, &vector[i]);
        if (status >= SHELL_DISCARD) return status;
    }
    return SHELL_OK;
}

static int shell_get_nominals(Shell *shell, const char *call, double nominals[], size_t size) {
    if (!shell_takes_vector(shell, call, nominals, size, STATE_COUNT)) return SHELL_ERROR;
    if (model_refresh(&shell->model) == SHELL_ERROR) return shell_report_trial(shell, SHELL_ERROR);
    for (size_t i = 0; i < size; i++) nominals[i] = shell->model.nominal[i];
    return SHELL_OK;
}

static int shell_differentiate(Shell *shell, const char *call, const uint32_t unknowns[], size_t unknown_count,
                               const uint32_t knowns[], size_t known_count, const double seeds[], double slopes[]) {
    int status = SHELL_OK;
    if (!shell_is_idle(shell, call) || !shell_may_get(shell, call) ||
        !shell_allows(shell, call, SHELL_ANY_MODE & ~SHELL_INSTANTIATED) ||
        !shell_given(shell, call, (unknowns && slopes) || unknown_count == 0) ||
        !shell_knows(shell, call, SHELL_REAL, knowns, known_count, seeds))
        return SHELL_ERROR;
    for (size_t i = 0; i < unknown_count; i++) {
        if (shell_is_output(unknowns[i])) continue;
        if (!shell_knows(shell, call, SHELL_REAL, &unknowns[i], 1, slopes)) return SHELL_ERROR;
        if (SHELL_VARIABLES[unknowns[i]].role < SHELL_OUTPUT)
            return shell_fail(shell, "%s: %s is not an unknown. Those are the variables that the model calculates.",
                              call, SHELL_VARIABLES[unknowns[i]].name);
    }
    for (size_t i = 0; i < known_count; i++) {
        const ShellVariable *known = &SHELL_VARIABLES[knowns[i]];
        if (known->role != SHELL_INPUT && known->role != SHELL_STATE)
            return shell_fail(shell, "%s: %s is not a known. Those are the inputs and the states.", call, known->name);
    }
    if (model_refresh(&shell->model) == SHELL_ERROR) return shell_report_trial(shell, SHELL_ERROR);
    for (size_t i = 0; i < known_count && status == SHELL_OK; i++)
        status = model_seed(&shell->model, (int)knowns[i], seeds[i]);
    if (status == SHELL_OK) status = model_differentiate(&shell->model);
    if (status == SHELL_ERROR) model_unseed(&shell->model);
    for (size_t i = 0; i < unknown_count && status != SHELL_ERROR; i++) {
        slopes[i] = shell->model.work.derivative[unknowns[i]];
        if (!isfinite(slopes[i]))
            return shell_fail(shell, "%s: the slope of %s is %g, which is not finite.", call,
                              SHELL_VARIABLES[unknowns[i]].name, slopes[i]);
    }
    return shell_outcome(shell, status);
}
