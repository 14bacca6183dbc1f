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

#ifdef SWIGRUBY
/* Ruby can raise between any two of its own instructions, so Ruby code never owns a bare pointer:
 * a client is freed with its object, a queue at the end of a block, and an event at once. */
%rename("$ignore", regextarget=1) "^mempin_(event_.*|client_free|queue_new|queue_free)$";

%{
static void free_client(void *client) { mempin_client_free(client); }
static void free_queue(void *queue) { mempin_queue_free(queue); }

static const rb_data_type_t client_type = {"mempin client", {.dfree = free_client}};
/* The collector frees the queue of a fiber that was dropped inside the block. */
static const rb_data_type_t queue_type = {"mempin queue", {.dfree = free_queue}};

static void *handle_of(VALUE object, const rb_data_type_t *type)
{
    void *handle = rb_check_typeddata(object, type);
    if (!handle)
        rb_raise(rb_eArgError, "this %s has been freed", type->wrap_struct_name);
    return handle;
}

static VALUE end_queue(VALUE queue)
{
    free_queue(DATA_PTR(queue));
    DATA_PTR(queue) = NULL;
    return Qnil;
}

static VALUE with_queue(VALUE self)
{
    VALUE queue = TypedData_Wrap_Struct(rb_cObject, &queue_type, NULL);
    if (!(DATA_PTR(queue) = mempin_queue_new()))
        rb_memerror();
    return rb_ensure(rb_yield, queue, end_queue, queue);
}

static VALUE copy_event(VALUE event)
{
    return rb_utf8_str_new(mempin_event_json((void *)event), mempin_event_size((void *)event));
}

static VALUE end_event(VALUE event)
{
    mempin_event_free((void *)event);
    return Qnil;
}

static VALUE take_event(mempin_event *event)
{
    return event ? rb_ensure(copy_event, (VALUE)event, end_event, (VALUE)event) : Qnil;
}
%}

%init %{
    rb_define_module_function(mNative, "with_queue", with_queue, 0);
%}

%typemap(in) (const char *JSON, size_t SIZE) {
    StringValue($input);
    $1 = RSTRING_PTR($input);
    $2 = (size_t)RSTRING_LEN($input);
}

%typemap(in) mempin_client * "$1 = handle_of($input, &client_type);"
%typemap(in) mempin_queue * "$1 = handle_of($input, &queue_type);"
%typemap(out) mempin_client * "$result = $1 ? TypedData_Wrap_Struct(rb_cObject, &client_type, $1) : Qnil;"
%typemap(out) mempin_event * "$result = take_event($1);"

/* mempin_client_new gives [client, refusal], of which one is nil. */
%typemap(argout) mempin_event **refusal "$result = rb_assoc_new($result, take_event(*$1));"
#endif

%apply (const char *JSON, size_t SIZE) {
    (const char *options, size_t size),
    (const char *question, size_t size),
    (const char *request, size_t size),
    (const char *answer, size_t size)
};

%include "mempin.h"
