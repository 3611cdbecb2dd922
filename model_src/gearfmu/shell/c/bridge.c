/* ---- Bridge: a Python slave behind the shell, through the Driver of driver.py. native.c describes these functions.
 * ---- */

#define SHELL_HAS_EXCHANGE 0

enum {
    SHELL_CALL_RESET,
    SHELL_CALL_BEGIN,
    SHELL_CALL_START,
    SHELL_CALL_STEP,
    SHELL_CALL_TERMINATE,
    SHELL_CALL_WRITE,
    SHELL_CALL_READ,
    SHELL_CALL_SET_SLOPES,
    SHELL_CALL_RATES,
    SHELL_CALL_FOLLOW,
    SHELL_CALL_STATISTIC,
    SHELL_CALL_SAVE,
    SHELL_CALL_RESTORE,
    SHELL_CALL_COUNT
};

static const char *const SHELL_METHOD_NAMES[SHELL_CALL_COUNT] = {
    "reset", "begin", "start", "step", "terminate", "write", "read", "set_slopes", "rates", "follow", "statistic",
    "save", "restore"};

enum { SHELL_FILE_INPUT = 257 }; /* Py_file_input */

typedef struct {
    ShellObject *methods[SHELL_CALL_COUNT];
    bool open;
    int gil;
    char message[SHELL_MESSAGE_SIZE];
} ShellModel;

static const char *shell_model_message(const ShellModel *model) { return model->message; }

/* Takes the GIL. A host that is on its way out may have finalised its interpreter. */
static bool shell_enter_python(ShellModel *model) {
    if (!shell_python.Py_IsInitialized()) return shell_no_python(model->message, "The host has shut Python down.");
    model->gil = shell_python.PyGILState_Ensure();
    return true;
}

static void shell_keep_message(ShellModel *model, ShellObject *object) {
    ShellObject *text = object ? shell_python.PyObject_Str(object) : NULL;
    ShellObject *encoded = text ? shell_python.PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace") : NULL;
    char *bytes = NULL;
    intptr_t size = 0;
    if (encoded) shell_python.PyBytes_AsStringAndSize(encoded, &bytes, &size);
    snprintf(model->message, sizeof model->message, "%s",
             size ? bytes : "Python was interrupted, or ran out of memory.");
    shell_python.Py_DecRef(encoded);
    shell_python.Py_DecRef(text);
    shell_python.PyErr_Clear();
}

/* Drops a call's result and the GIL. An exception makes the status an Error, and gives the message. */
static int shell_leave_python(ShellModel *model, ShellObject *result, int status) {
    if (shell_python.PyErr_Occurred()) {
        ShellObject *type, *value, *traceback;
        shell_python.PyErr_Fetch(&type, &value, &traceback);
        shell_keep_message(model, value);
        shell_python.Py_DecRef(type);
        shell_python.Py_DecRef(value);
        shell_python.Py_DecRef(traceback);
        status = SHELL_ERROR;
    }
    shell_python.Py_DecRef(result);
    shell_python.PyGILState_Release(model->gil);
    return status;
}

/* Calls a method with up to three new objects, and drops them. An object that could not be made has left an exception.
 */
static ShellObject *shell_call(ShellModel *model, int method, ShellObject *first, ShellObject *second,
                               ShellObject *third) {
    ShellObject *result =
        shell_python.PyErr_Occurred()
            ? NULL
            : shell_python.PyObject_CallFunctionObjArgs(model->methods[method], first, second, third, NULL);
    shell_python.Py_DecRef(first);
    shell_python.Py_DecRef(second);
    shell_python.Py_DecRef(third);
    return result;
}

static int shell_call_plainly(ShellModel *model, int method) {
    return shell_enter_python(model) ? shell_leave_python(model, shell_call(model, method, NULL, NULL, NULL), SHELL_OK)
                                     : SHELL_ERROR;
}

static ShellObject *shell_make_driver(const char *instance_name, const char *resources) {
    ShellObject *scope = shell_python.PyDict_New(), *driver = NULL;
    ShellObject *code =
        scope ? shell_python.Py_CompileString(SHELL_DRIVER_SOURCE, "driver.py", SHELL_FILE_INPUT) : NULL;
    ShellObject *done = code ? shell_python.PyEval_EvalCode(code, scope, scope) : NULL;
    if (done)
        driver = shell_python.PyObject_CallFunction(shell_python.PyDict_GetItemString(scope, "Driver"), "ysy",
                                                    resources ? resources : "", SHELL_MODULE, instance_name);
    shell_python.Py_DecRef(done);
    shell_python.Py_DecRef(code);
    shell_python.Py_DecRef(scope);
    return driver;
}

static int shell_model_open(ShellModel *model, const char *instance_name, const char *resources) {
    ShellObject *driver;
    if (!shell_have_python(model->message) || !shell_enter_python(model)) return SHELL_ERROR;
    model->open = true;
    driver = shell_make_driver(instance_name, resources);
    for (int i = 0; i < SHELL_CALL_COUNT && !shell_python.PyErr_Occurred(); i++)
        model->methods[i] = shell_python.PyObject_GetAttrString(driver, SHELL_METHOD_NAMES[i]);
    return shell_leave_python(model, driver, SHELL_OK);
}

static void shell_model_close(ShellModel *model) {
    if (!model->open || !shell_enter_python(model)) return;
    for (int i = 0; i < SHELL_CALL_COUNT; i++) shell_python.Py_DecRef(model->methods[i]);
    shell_leave_python(model, NULL, SHELL_OK);
}

static int shell_model_reset(ShellModel *model) { return shell_call_plainly(model, SHELL_CALL_RESET); }

static int shell_model_begin(ShellModel *model, double time, double tolerance, bool exchange) {
    (void)exchange;
    if (!shell_enter_python(model)) return SHELL_ERROR;
    return shell_leave_python(model,
                              shell_call(model, SHELL_CALL_BEGIN, shell_python.PyFloat_FromDouble(time),
                                         shell_python.PyFloat_FromDouble(tolerance), NULL),
                              SHELL_OK);
}

static int shell_model_start(ShellModel *model) { return shell_call_plainly(model, SHELL_CALL_START); }

static int shell_model_step(ShellModel *model, double time, double step) {
    ShellObject *warning;
    if (!shell_enter_python(model)) return SHELL_ERROR;
    warning = shell_call(model, SHELL_CALL_STEP, shell_python.PyFloat_FromDouble(time),
                         shell_python.PyFloat_FromDouble(step), NULL);
    if (!warning || !shell_python.PyObject_IsTrue(warning)) return shell_leave_python(model, warning, SHELL_OK);
    shell_keep_message(model, warning);
    return shell_leave_python(model, warning, SHELL_WARNING);
}

static int shell_model_terminate(ShellModel *model) { return shell_call_plainly(model, SHELL_CALL_TERMINATE); }

static ShellObject *shell_list_references(const uint32_t references[], size_t count) {
    ShellObject *list = shell_python.PyList_New((intptr_t)count);
    for (size_t i = 0; list && i < count; i++)
        shell_python.PyList_SetItem(list, (intptr_t)i, shell_python.PyLong_FromLong((long)references[i]));
    return list;
}

static ShellObject *shell_list_values(const double values[], size_t count) {
    ShellObject *list = shell_python.PyList_New((intptr_t)count);
    for (size_t i = 0; list && i < count; i++)
        shell_python.PyList_SetItem(list, (intptr_t)i, shell_python.PyFloat_FromDouble(values[i]));
    return list;
}

/* A call into Python has no short way. */
#define shell_model_sets_inputs(model, references, count, values) false
#define shell_model_gets_outputs(model, references, count, values) false

static int shell_model_write(ShellModel *model, ShellType type, const uint32_t references[], size_t count,
                             const double values[]) {
    if (!shell_enter_python(model)) return SHELL_ERROR;
    return shell_leave_python(model,
                              shell_call(model, SHELL_CALL_WRITE, shell_python.PyLong_FromLong(type),
                                         shell_list_references(references, count), shell_list_values(values, count)),
                              SHELL_OK);
}

static int shell_leave_with_values(ShellModel *model, ShellObject *list, size_t count, double values[]) {
    for (size_t i = 0; list && i < count; i++)
        values[i] = shell_python.PyFloat_AsDouble(shell_python.PyList_GetItem(list, (intptr_t)i));
    return shell_leave_python(model, list, SHELL_OK);
}

static int shell_model_rates(ShellModel *model, const uint32_t references[], size_t count, double rates[]) {
    if (!shell_enter_python(model)) return SHELL_ERROR;
    return shell_leave_with_values(
        model, shell_call(model, SHELL_CALL_RATES, shell_list_references(references, count), NULL, NULL), count, rates);
}

static int shell_model_read(ShellModel *model, ShellType type, const uint32_t references[], size_t count,
                            double values[]) {
    ShellObject *list;
    if (!shell_enter_python(model)) return SHELL_ERROR;
    list = shell_call(model, SHELL_CALL_READ, shell_python.PyLong_FromLong(type),
                      shell_list_references(references, count), NULL);
    return shell_leave_with_values(model, list, count, values);
}

static int shell_model_set_slopes(ShellModel *model, const uint32_t references[], size_t count, const double slopes[]) {
    if (!shell_enter_python(model)) return SHELL_ERROR;
    return shell_leave_python(model,
                              shell_call(model, SHELL_CALL_SET_SLOPES, shell_list_references(references, count),
                                         shell_list_values(slopes, count), NULL),
                              SHELL_OK);
}

static int shell_model_follow(ShellModel *model, uint32_t output) {
    if (!shell_enter_python(model)) return SHELL_ERROR;
    return shell_leave_python(
        model, shell_call(model, SHELL_CALL_FOLLOW, shell_python.PyLong_FromLong((long)output), NULL, NULL), SHELL_OK);
}

static int shell_model_statistic(ShellModel *model, uint32_t output, int kind, double *value) {
    ShellObject *number;
    if (!shell_enter_python(model)) return SHELL_ERROR;
    number = shell_call(model, SHELL_CALL_STATISTIC, shell_python.PyLong_FromLong((long)output),
                        shell_python.PyLong_FromLong(kind), NULL);
    if (number) *value = shell_python.PyFloat_AsDouble(number);
    return shell_leave_python(model, number, SHELL_OK);
}

static int shell_model_save(ShellModel *model, ShellBytes *saved) {
    ShellObject *state;
    char *bytes;
    intptr_t size;
    if (!shell_enter_python(model)) return SHELL_ERROR;
    state = shell_call(model, SHELL_CALL_SAVE, NULL, NULL, NULL);
    if (state && shell_python.PyBytes_AsStringAndSize(state, &bytes, &size) == 0 &&
        shell_copy_bytes(saved, bytes, (size_t)size))
        return shell_leave_python(model, state, SHELL_OK);
    shell_no_python(model->message, "Out of memory.");
    return shell_leave_python(model, state, SHELL_ERROR);
}

static int shell_model_restore(ShellModel *model, const ShellBytes *saved) {
    ShellObject *state;
    if (!shell_enter_python(model)) return SHELL_ERROR;
    state = shell_python.PyBytes_FromStringAndSize((const char *)saved->data, (intptr_t)saved->size);
    return shell_leave_python(model, shell_call(model, SHELL_CALL_RESTORE, state, NULL, NULL), SHELL_OK);
}
