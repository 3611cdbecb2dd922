/* ---- FMI 3.0: intermediate updates ----
   Before a step the importer is asked once for the inputs at its end. Those that it changes move there linearly. */

/* With no input listed there is nothing to ask for. Importers also list outputs, in the hope of recording them. */
static void shell_plan_updates(Shell *shell, fmi3IntermediateUpdateCallback callback, const uint32_t references[],
                               size_t count) {
    for (size_t i = 0; references && i < count; i++) {
        if (references[i] > INPUT_COUNT) continue;
        if (SHELL_VARIABLES[references[i]].role != SHELL_INPUT || SHELL_VARIABLES[references[i]].type != SHELL_REAL)
            continue;
        shell->update.is_listed[references[i]] = true;
        shell->update.callback = callback;
    }
}

static int shell_update_inputs(Shell *shell, const char *call, const uint32_t references[], size_t count,
                               const double values[]) {
    if (!shell_knows(shell, call, SHELL_REAL, references, count, values)) return SHELL_ERROR;
    for (size_t i = 0; i < count; i++) {
        if (references[i] > INPUT_COUNT || !shell->update.is_listed[references[i]])
            return shell_fail(shell,
                              "%s: %s cannot be set in an intermediate update. Only the inputs that were given as "
                              "requiredIntermediateVariables can.",
                              call, SHELL_VARIABLES[references[i]].name);
    }
    return shell_write(shell, SHELL_REAL, references, count, values);
}

/* Whether the importer's calls all went well. The inputs then have their values at `time`. */
static bool shell_ask_for_inputs(Shell *shell, double time) {
    const fmi3Boolean set_requested = true, get_allowed = false, step_finished = false, can_return_early = false;
    fmi3Boolean returns_early = false;
    fmi3Float64 return_time = time;
    shell->run.mode = SHELL_UPDATING;
    shell->is_calling_back = true;
    shell->update.callback(shell->log.environment, time, set_requested, get_allowed, step_finished, can_return_early,
                           &returns_early, &return_time);
    shell->is_calling_back = false;
    if (shell->run.mode != SHELL_UPDATING) return false;
    shell->run.mode = SHELL_STEPPING;
    return true;
}

SHELL_APART static int shell_step_with_update(Shell *shell, const char *call, double time, double step) {
    ShellModel *model = &shell->model;
    double start[INPUT_COUNT + 1], end[INPUT_COUNT + 1];
    int status = SHELL_OK;
    if (!(step > 0.0 && isfinite(time + step))) return shell_step(shell, call, time, step);
    if (!shell_may_step(shell, call, time, step)) return SHELL_ERROR;
    memcpy(start, model->values, sizeof start);
    if (!shell_ask_for_inputs(shell, time + step)) return SHELL_ERROR;
    memcpy(end, model->values, sizeof end);
    for (int input = 1; input <= INPUT_COUNT && status == SHELL_OK; input++) {
        if (end[input] == start[input]) continue;
        model_set(model, input, start[input]);
        status = shell_outcome(shell, model_set_slope(model, input, (end[input] - start[input]) / step));
    }
    if (status == SHELL_OK) status = shell_step(shell, call, time, step);
    for (int input = 1; input <= INPUT_COUNT; input++) {
        if (end[input] == start[input]) continue;
        model_set(model, input, end[input]);
        model_set_slope(model, input, 0.0);
    }
    return status;
}
