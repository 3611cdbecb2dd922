/* ---- Shell: from instantiation to the end of a run ---- */

static void shell_rewind(Shell *shell) {
    shell->run.time = shell->run.tolerance = 0.0;
    shell->run.stop_time = HUGE_VAL;
    shell->run.mode = SHELL_INSTANTIATED;
}

static void shell_free(Shell *shell, const char *call) {
    if (!shell_is_idle(shell, call)) return;
    shell_model_close(&shell->model);
    free(shell);
}

static Shell *shell_refuse_instance(const ShellLog *log, const char *reason) {
    shell_log(log, SHELL_ERROR, "%s cannot be instantiated: %s", SHELL_MODEL_NAME, reason);
    return NULL;
}

static Shell *shell_instantiate(ShellLog log, const char *guid, const char *resources, bool exchange, bool logging) {
    Shell *shell;
    if (!log.instance_name || !log.instance_name[0]) return shell_refuse_instance(&log, "the instance needs a name.");
    if (!guid || strcmp(guid, SHELL_GUID) != 0) {
        shell_log(&log, SHELL_ERROR,
                  "%s was given the %s '%s', but this binary has '%s'. Take modelDescription.xml and the binary from "
                  "the same archive.",
                  SHELL_MODEL_NAME, SHELL_GUID_TERM, guid ? guid : "", SHELL_GUID);
        return NULL;
    }
    if (exchange && SHELL_HAS_WAVES)
        return shell_refuse_instance(&log, "it has a wave port, which needs the steps of a co-simulation.");
    if (exchange && !SHELL_HAS_EXCHANGE)
        return shell_refuse_instance(
            &log, "this target is for co-simulation. The fmi2 and fmi3 targets have Model Exchange.");
    shell = calloc(1, sizeof *shell + strlen(log.instance_name) + 1);
    if (!shell) return shell_refuse_instance(&log, "out of memory.");
    shell->log = log;
    shell->log.instance_name = strcpy(shell->name, log.instance_name);
    shell->logs_warnings = logging;
    shell->run.exchange = exchange;
    shell_rewind(shell);
    if (shell_model_open(&shell->model, shell->name, resources) == SHELL_OK) return shell;
    shell_refuse_instance(&log, shell_model_message(&shell->model));
    shell_free(shell, __func__);
    return NULL;
}

static int shell_reset(Shell *shell, const char *call) {
    if (!shell_is_idle(shell, call)) return SHELL_ERROR;
    shell_rewind(shell);
    return shell_outcome(shell, shell_model_reset(&shell->model));
}

/* A tolerance that is not above 0 is none. */
static int shell_set_experiment(Shell *shell, const char *call, double tolerance, double start_time, bool has_stop,
                                double stop_time) {
    if (!shell_allows(shell, call, SHELL_INSTANTIATED)) return SHELL_ERROR;
    if (!isfinite(start_time))
        return shell_fail(shell, "%s: the start time is %g, but must be finite.", call, start_time);
    if (has_stop && !(stop_time >= start_time))
        return shell_fail(shell, "%s: the stop time is %.15g, but must be at least the start time, %.15g.", call,
                          stop_time, start_time);
    shell->run.tolerance = tolerance > 0.0 ? fmin(tolerance, 1.0) : 0.0;
    shell->run.time = start_time;
    shell->run.stop_time = has_stop ? stop_time : HUGE_VAL;
    return SHELL_OK;
}

static int shell_enter_initialisation(Shell *shell, const char *call) {
    if (!shell_allows(shell, call, SHELL_INSTANTIATED)) return SHELL_ERROR;
    shell->run.mode = SHELL_INITIALISING;
    return shell_outcome(shell,
                         shell_model_begin(&shell->model, shell->run.time, shell->run.tolerance, shell->run.exchange));
}

static int shell_exit_initialisation(Shell *shell, const char *call) {
    if (!shell_allows(shell, call, SHELL_INITIALISING)) return SHELL_ERROR;
    shell->run.mode = shell->run.exchange ? SHELL_AT_EVENT : SHELL_STEPPING;
#if SHELL_HAS_UPDATES
    if (shell->plan.uses_event_mode) shell->run.mode = SHELL_AT_STEP_EVENT;
#endif
    return shell_outcome(shell, shell_model_start(&shell->model));
}

static inline bool shell_may_step(Shell *shell, const char *call, double time, double step) {
    const double end = time + step;
    if (!shell_allows(shell, call, SHELL_STEPPING)) return false;
    /* The margin is for a master that adds up its steps. */
    if (end > shell->run.stop_time &&
        end - shell->run.stop_time > 1e-3 * fabs(step) + 1e-9 * fabs(shell->run.stop_time)) {
        shell_fail(shell, "%s: the step ends at %.15g s, but the importer set the stop time to %.15g s.", call, end,
                   shell->run.stop_time);
        return false;
    }
    return true;
}

static inline int shell_step(Shell *shell, const char *call, double time, double step) {
    int status;
    if (!shell_may_step(shell, call, time, step)) return SHELL_ERROR;
    status = shell_outcome(shell, shell_model_step(&shell->model, time, step));
    if (status != SHELL_ERROR) shell->run.time = time + step;
    return status;
}

static int shell_terminate(Shell *shell, const char *call) {
    if (!shell_allows(shell, call, SHELL_RUNNING)) return SHELL_ERROR;
    shell->run.mode = SHELL_TERMINATED;
    return shell_outcome(shell, shell_model_terminate(&shell->model));
}
