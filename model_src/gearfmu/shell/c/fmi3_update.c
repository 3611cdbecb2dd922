/* ---- FMI 3.0: steps with intermediate updates, an early return or event mode ----
   Before a step the importer is asked once for the inputs at its end. Those that it changes move there linearly.
   It is shown the outputs after each event at which one jumps, and at the end. */

static void shell_plan_steps(Shell *shell, bool uses_event_mode, bool allows_early_return,
                             fmi3IntermediateUpdateCallback callback, const uint32_t references[], size_t count) {
    ShellPlan *plan = &shell->plan;
    plan->callback = callback;
    plan->uses_event_mode = uses_event_mode;
    plan->returns_early = allows_early_return && !SHELL_HAS_WAVES;
    for (size_t i = 0; callback && references && i < count; i++) {
        plan->shows_outputs |= shell_is_output(references[i]);
        if (references[i] > INPUT_COUNT || !shell_is_variable(references[i], SHELL_REAL)) continue;
        if (SHELL_VARIABLES[references[i]].role == SHELL_INPUT)
            plan->takes_inputs = plan->is_listed[references[i]] = true;
    }
    plan->is_plain = !(uses_event_mode || plan->returns_early || plan->shows_outputs || plan->takes_inputs);
}

static int shell_update_inputs(Shell *shell, const char *call, const uint32_t references[], size_t count,
                               const double values[]) {
    if (!shell_knows(shell, call, SHELL_REAL, references, count, values)) return SHELL_ERROR;
    for (size_t i = 0; i < count; i++) {
        if (references[i] > INPUT_COUNT || !shell->plan.is_listed[references[i]])
            return shell_fail(shell,
                              "%s: %s cannot be set in an intermediate update. Only the inputs that were given as "
                              "requiredIntermediateVariables can.",
                              call, SHELL_VARIABLES[references[i]].name);
    }
    return shell_write(shell, SHELL_REAL, references, count, values);
}

/* In event mode a get sees what has been set. In a callback it is allowed only while outputs are shown. */
SHELL_COLD static bool shell_prepare_get(Shell *shell, const char *call) {
    if (shell->is_calling_back) return shell->run.mode == SHELL_SHOWING || shell_is_idle(shell, call);
    return shell_outcome(shell, model_take_event(&shell->model)) != SHELL_ERROR;
}

/* Returns whether the importer's calls all went well. It may bring the `goal` of the step forward, as far as now. */
static bool shell_call_back(Shell *shell, uint32_t mode, double time, double *goal) {
    const ShellPlan *plan = &shell->plan;
    const double now = shell->run.time;
    const fmi3Boolean shows = mode == SHELL_SHOWING, can_return_early = plan->returns_early && now < *goal;
    fmi3Boolean asks_to_return = false;
    fmi3Float64 return_time = time;
    shell->run.mode = mode;
    shell->is_calling_back = true;
    plan->callback(shell->log.environment, time, !shows && plan->takes_inputs, shows, shows, can_return_early,
                   &asks_to_return, &return_time);
    shell->is_calling_back = false;
    if (shell->run.mode != mode) return false;
    shell->run.mode = SHELL_STEPPING;
    if (can_return_early && asks_to_return) *goal = fmin(fmax(return_time, now), *goal);
    return true;
}

/* Puts the inputs that move at this share of their way, with the slope that covers all of it in `step`. */
static int shell_move_inputs(Shell *shell, const double first[], const double last[], double share, double step) {
    int status = SHELL_OK;
    for (int input = 1; input <= INPUT_COUNT && status == SHELL_OK; input++) {
        const double way = last[input] - first[input];
        if (way == 0.0) continue;
        model_set(&shell->model, input, share == 1.0 ? last[input] : first[input] + share * way);
        status = shell_outcome(shell, model_set_slope(&shell->model, input, way / step));
    }
    return status;
}

SHELL_APART static int shell_step_as_planned(Shell *shell, const char *call, double time, double step,
                                             fmi3Boolean *needs_event_mode, fmi3Boolean *returned_early) {
    const ShellPlan *plan = &shell->plan;
    const bool stops = plan->returns_early || plan->shows_outputs, watches = stops || plan->uses_event_mode;
    const double end = time + step;
    ShellModel *model = &shell->model;
    double first[INPUT_COUNT + 1], last[INPUT_COUNT + 1], goal = end, *now = &shell->run.time;
    int status;
    if (!(end > time && isfinite(end))) return shell_step(shell, call, time, step);
    if (!shell_may_step(shell, call, time, step)) return SHELL_ERROR;
    memcpy(first, model->values, sizeof first);
    if (plan->takes_inputs || (plan->callback && plan->returns_early)) {
        if (!shell_call_back(shell, SHELL_UPDATING, plan->takes_inputs ? end : time, &goal)) return SHELL_ERROR;
    }
    memcpy(last, model->values, sizeof last);
    status = shell_move_inputs(shell, first, last, 0.0, step);
    model->event_due = model->has_stopped = false;
    for (double from = time; from < goal && status != SHELL_ERROR; from = *now) {
        const double length = from == time && goal == end ? step : goal - from;
        const int outcome = watches ? model_step_to_event(model, from, length, stops) : model_step(model, from, length);
        if (outcome != SHELL_OK && (status = shell_report(shell, outcome)) == SHELL_ERROR) return SHELL_ERROR;
        *now = model->has_stopped ? model->time : goal;
        shell_move_inputs(shell, first, last, *now == end ? 1.0 : (*now - time) / step, step);
        if (plan->shows_outputs && !shell_call_back(shell, SHELL_SHOWING, *now, &goal)) return SHELL_ERROR;
        if (model->has_stopped && plan->returns_early) break;
    }
    for (int input = 1; input <= INPUT_COUNT; input++) model_set_slope(model, input, 0.0);
    *needs_event_mode = plan->uses_event_mode && model->event_due;
    *returned_early = plan->returns_early && *now < end;
    return status;
}

/* The model has settled its own events already, so event mode is for the importer's. */
static int shell_enter_step_event(Shell *shell, const char *call) {
    if (!shell->plan.uses_event_mode)
        return shell_fail(shell, "%s is not allowed in a co-simulation that was instantiated without eventModeUsed.",
                          call);
    return shell_change_mode(shell, call, SHELL_STEPPING | SHELL_AT_STEP_EVENT, SHELL_AT_STEP_EVENT);
}
