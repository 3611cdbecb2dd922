/* ---- Shell: an instance, its log, and the checks that every call shares ---- */

/* The states of FMI's state machine, as bits, so that one test tells whether a call is allowed. */
enum {
    SHELL_INSTANTIATED = 1,
    SHELL_INITIALISING = 2,
    SHELL_STEPPING = 4,
    SHELL_AT_EVENT = 8,
    SHELL_INTEGRATING = 16,
    SHELL_TERMINATED = 32,
    SHELL_FAILED = 64,
    SHELL_UPDATING = 128, /* FMI 3's Intermediate Update Mode, in which the importer sets inputs */
    SHELL_SHOWING = 256,  /* and in which it gets outputs */
    SHELL_AT_STEP_EVENT = 512,
    SHELL_EXCHANGING = SHELL_AT_EVENT | SHELL_INTEGRATING,
    SHELL_RUNNING = SHELL_STEPPING | SHELL_AT_STEP_EVENT | SHELL_EXCHANGING,
    SHELL_ANY_MODE = 1023
};

/* What the shell adds to the model's own state when that is saved. */
typedef struct {
    double time;      /* the start, then the end of the last step */
    double stop_time; /* infinite if the importer gave none */
    double tolerance; /* 0 if it gave none */
    uint32_t mode;
    uint32_t exchange;
} ShellRun;

typedef struct {
    ShellLogger function;
    void *environment;
    const char *instance_name;
} ShellLog;

#if SHELL_HAS_UPDATES
/* What the importer of a co-simulation has asked for. */
typedef struct {
    fmi3IntermediateUpdateCallback callback;
    bool is_plain; /* none of these */
    bool uses_event_mode, returns_early, shows_outputs, takes_inputs;
    bool is_listed[INPUT_COUNT + 1]; /* by reference: the inputs that the callback may set */
} ShellPlan;
#endif

typedef struct {
    ShellRun run;
    ShellLog log;
    bool logs_warnings;
    bool is_calling_back; /* unlike the mode SHELL_UPDATING, this outlasts an error */
#if SHELL_HAS_UPDATES
    ShellPlan plan;
#endif
    ShellModel model;
    char name[];
} Shell;

/* Hands a message to the importer. Each FMI layer has its own. */
static void shell_emit(const ShellLog *log, int status, const char *category, const char *message);

static const char *const SHELL_CATEGORIES[] = {"logAll", "logStatusWarning", "logStatusDiscard", "logStatusError"};

SHELL_COLD static void shell_log_list(const ShellLog *log, int status, const char *format, va_list arguments) {
    char text[SHELL_MESSAGE_SIZE], escaped[2 * SHELL_MESSAGE_SIZE];
    size_t end = 0;
    if (!log->function) return;
    if (vsnprintf(text, sizeof text, format, arguments) >= SHELL_MESSAGE_SIZE) {
        /* Cut between characters: half of one is not UTF-8. */
        size_t cut = sizeof text - 4;
        while (cut > 0 && ((unsigned char)text[cut] & 0xC0) == 0x80) cut--;
        memcpy(text + cut, "...", 4);
    }
    for (const char *character = text; *character; character++) {
        if (strchr(SHELL_LOG_ESCAPES, *character)) escaped[end++] = *character;
        escaped[end++] = *character;
    }
    escaped[end] = '\0';
    shell_emit(log, status, SHELL_CATEGORIES[status], escaped);
}

SHELL_COLD static void shell_log(const ShellLog *log, int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    shell_log_list(log, status, format, arguments);
    va_end(arguments);
}

/* Ends the run, until a reset or a restored state. Logs even with logging off: else nobody learns the cause. */
SHELL_COLD static int shell_fail(Shell *shell, const char *format, ...) {
    va_list arguments;
    shell->run.mode = SHELL_FAILED;
    va_start(arguments, format);
    shell_log_list(&shell->log, SHELL_ERROR, format, arguments);
    va_end(arguments);
    return SHELL_ERROR;
}

SHELL_COLD static int shell_report(Shell *shell, int status) {
    const char *message = shell_model_message(&shell->model);
    if (status != SHELL_WARNING) return shell_fail(shell, "%s", message);
    if (shell->logs_warnings) shell_log(&shell->log, SHELL_WARNING, "%s", message);
    return SHELL_WARNING;
}

/* For values that cannot be computed. Where they are of an integrator's trial state, it may try another. */
SHELL_COLD static int shell_report_trial(Shell *shell, int status) {
#if SHELL_HAS_EXCHANGE
    if (status == SHELL_ERROR && shell->run.mode == SHELL_INTEGRATING && !shell->model.is_retuned) {
        shell_log(&shell->log, SHELL_DISCARD, "%s", shell_model_message(&shell->model));
        model_discard(&shell->model);
        return SHELL_DISCARD;
    }
#endif
    return shell_report(shell, status);
}

/* Passes on the model's status, and logs its message. */
static inline int shell_outcome(Shell *shell, int status) {
    return status == SHELL_OK ? SHELL_OK : shell_report(shell, status);
}

SHELL_COLD static void shell_refuse_order(Shell *shell, const char *call) {
    const char *when = "after an error. Reset the instance, or restore a saved state";
    switch (shell->is_calling_back && shell->run.mode == SHELL_FAILED ? (uint32_t)SHELL_UPDATING : shell->run.mode) {
    case SHELL_INSTANTIATED: when = "before initialisation. Enter and exit initialisation mode first"; break;
    case SHELL_INITIALISING: when = "in initialisation mode. Exit that mode first"; break;
    case SHELL_STEPPING: when = "in a co-simulation that has been initialised"; break;
    case SHELL_AT_EVENT: when = "in Model Exchange's event mode"; break;
    case SHELL_INTEGRATING: when = "in Model Exchange's continuous-time mode"; break;
    case SHELL_UPDATING: when = "in an intermediate update, where the importer may only set inputs"; break;
    case SHELL_SHOWING: when = "in an intermediate update, where the importer may only get outputs"; break;
    case SHELL_AT_STEP_EVENT: when = "in co-simulation's event mode. Enter step mode first"; break;
    case SHELL_TERMINATED: when = "after termination. Reset the instance first"; break;
    }
    shell_fail(shell, "%s is not allowed %s.", call, when);
}

static inline bool shell_allows(Shell *shell, const char *call, uint32_t modes) {
    if (!shell) return false;
    if (shell->run.mode & modes) return true;
    shell_refuse_order(shell, call);
    return false;
}

/* For the calls that every mode allows, but for an intermediate update: the step is then under way. */
static inline bool shell_is_idle(Shell *shell, const char *call) {
    if (!shell) return false;
    if (!SHELL_HAS_UPDATES || !shell->is_calling_back) return true;
    shell_refuse_order(shell, call);
    return false;
}

#if SHELL_HAS_UPDATES
static bool shell_prepare_get(Shell *shell, const char *call);
#endif

static inline bool shell_may_get(Shell *shell, const char *call) {
#if SHELL_HAS_UPDATES
    if (shell && (shell->is_calling_back | (shell->run.mode == SHELL_AT_STEP_EVENT)))
        return shell_prepare_get(shell, call);
#endif
    (void)call;
    return shell != NULL;
}

/* For a pointer that the call needs. An array of no elements may be NULL. */
static inline bool shell_given(Shell *shell, const char *call, bool given) {
    if (!given) shell_fail(shell, "%s was given a null pointer.", call);
    return given;
}

static int shell_unsupported(Shell *shell, const char *call) {
    return shell ? shell_fail(shell, "%s is not supported by this FMU; see its capability flags.", call) : SHELL_ERROR;
}

/* Chooses whether warnings are logged. No categories means all. */
static int shell_set_logging(Shell *shell, const char *call, bool on, size_t count, const char *const categories[]) {
    if (!shell || !shell_given(shell, call, categories || count == 0)) return SHELL_ERROR;
    if (count == 0) shell->logs_warnings = on;
    for (size_t i = 0; i < count; i++) {
        if (!shell_given(shell, call, categories[i] != NULL)) return SHELL_ERROR;
        if (strcmp(categories[i], "logStatusWarning") == 0 || strcmp(categories[i], "logAll") == 0)
            shell->logs_warnings = on;
        else if (strcmp(categories[i], "logStatusError") != 0 && strcmp(categories[i], "logStatusDiscard") != 0)
            return shell_fail(shell,
                              "%s: there is no log category '%s'. Choose from logStatusWarning, logStatusDiscard, "
                              "logStatusError, logAll.",
                              call, categories[i]);
    }
    return SHELL_OK;
}
