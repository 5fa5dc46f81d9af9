// Starts Python, and passes each request to `bridge.answer`.
#include <Python.h>
#include <emscripten.h>

// build.py writes these tables.
extern struct _inittab linked_modules[];
extern const struct _frozen frozen_modules[];

static PyObject *answer, *reply;

// A frozen module's `__file__` is made from `_stdlib_dir`. Python 3.11 looks for a linked module only outside packages.
static const char SET_UP_IMPORTS[] =
    "import sys\n"
    "sys._stdlib_dir = '/lib'\n"
    "linked = sys.meta_path[0]\n"
    "linked.find_spec = lambda name, *_, find=linked.find_spec: find(name)\n";

EMSCRIPTEN_KEEPALIVE int start(void) {
    PyPreConfig preconfig;
    PyPreConfig_InitIsolatedConfig(&preconfig);
    preconfig.utf8_mode = 1;
    Py_PreInitialize(&preconfig);
    PyImport_ExtendInittab(linked_modules);
    PyImport_FrozenModules = frozen_modules;

    PyConfig config;
    PyConfig_InitIsolatedConfig(&config);
    config.site_import = 0;
    config.module_search_paths_set = 1;
    PyConfig_SetString(&config, &config.home, L"/");
    PyStatus status = Py_InitializeFromConfig(&config);
    if (PyStatus_Exception(status)) Py_ExitStatusException(status);

    PyRun_SimpleString(SET_UP_IMPORTS);
    PyObject *bridge = PyImport_ImportModule("bridge");
    answer = bridge ? PyObject_GetAttrString(bridge, "answer") : NULL;
    if (!answer) PyErr_Print();
    return answer != NULL;
}

// The reply lasts until the next call. There is none if memory ran out.
EMSCRIPTEN_KEEPALIVE const char *call(const char *request) {
    Py_XSETREF(reply, PyObject_CallFunction(answer, "s", request));
    if (!reply) PyErr_Print();
    return reply ? PyUnicode_AsUTF8(reply) : NULL;
}
