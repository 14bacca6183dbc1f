/* The Python and Ruby extensions. Every declaration comes from mempin.h; this file only says how
 * each language's values cross. A build names its own module, with `swig -module`. */
%module mempin

%{
#include "mempin.h"
%}

%include <stdint.i>

/* Hosts poll the queue's descriptor, so the library never runs their code or blocks their thread. */
%ignore mempin_queue_notify;
%ignore mempin_wait;

%typemap(in, numinputs=0) mempin_event **refusal (mempin_event *event = NULL) {
    $1 = &event;
}

#ifdef SWIGPYTHON
/* JSON goes in as bytes, borrowed for the length of the call. */
%typemap(in) (const char *JSON, size_t SIZE) (char *data, Py_ssize_t length) {
    if (PyBytes_AsStringAndSize($input, &data, &length) < 0)
        SWIG_fail;
    $1 = data;
    $2 = (size_t)length;
}

/* mempin_client_new gives (client, refusal), of which one is None. */
%typemap(argout) mempin_event **refusal {
    $result = Py_BuildValue("(NN)", $result, SWIG_NewPointerObj(*$1, $*1_descriptor, 0));
}
#endif

%apply (const char *JSON, size_t SIZE) {
    (const char *options, size_t size),
    (const char *question, size_t size),
    (const char *request, size_t size),
    (const char *answer, size_t size)
};

%include "mempin.h"
