/* The encoder's threads. Each takes one text at a time, from the jobs in turn. There is one for
 * each core, and a further one for queries alone, so that a query never waits for a batch. */
#include "encoder/runner/encoder.h"

#include <string.h>

#include "base/array.h"
#include "base/thread.h"
#include "encoder/runner/shared_model.h"

enum { MOST_CORES = 8 };

/* It outlasts its thread, so a text goes on after a fork from the layer that it had reached. */
typedef struct {
    pthread_t thread;
    mp_encoding *job;
    size_t index; /* Of its text. */
    bool has_tokens;
    mp_forward pass;
    mp_buf room; /* For a text with its prefix, or to load in. */
} worker;

/* Guards what follows, the jobs' own fields, and the shared models. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static TAILQ_HEAD(, mp_encoding) jobs = TAILQ_HEAD_INITIALIZER(jobs);
static worker workers[MOST_CORES + 1];
static size_t thread_count;
static bool is_paused;

static const worker *const for_queries = &workers[1];

static bool has_failed(mp_encoding *job)
{
    if (job->err.code)
        return true;
    if (job->model->fault.code)
        job->err = job->model->fault;
    else if (job->is_cancelled || mp_time_monotonic() >= job->until)
        mp_error_set(&job->err, MP_TIMEOUT, "the local model needed more time than the call had");
    return job->err.code != MP_OK;
}

static bool hand_back_one(void)
{
    mp_encoding *job = TAILQ_FIRST(&jobs);
    while (job && (job->active || (job->begun < json_array_size(job->texts) && !has_failed(job))))
        job = TAILQ_NEXT(job, in_queue);
    if (!job)
        return false;
    TAILQ_REMOVE(&jobs, job, in_queue);
    mp_shared_model_release(job->model);
    pthread_mutex_unlock(&lock);
    job->done(job);
    pthread_mutex_lock(&lock);
    return true;
}

static bool load_some(worker *w)
{
    mp_shared_model *model = w == for_queries ? NULL : mp_shared_model_to_load();
    mp_error err;
    if (!model)
        return false;
    size_t step = model->steps_begun++;
    model->users++;
    pthread_mutex_unlock(&lock);
    bool ok = step ? mp_bert_load_part(&model->bert, model->folder, step - 1, &w->room, &err)
                   : mp_bert_open(&model->bert, model->folder, &err);
    pthread_mutex_lock(&lock);
    model->steps_done += ok;
    if (!ok)
        model->fault = err;
    if (!mp_shared_model_to_load())
        mp_buf_free(&w->room);
    mp_shared_model_release(model);
    pthread_cond_broadcast(&has_work);
    return true;
}

static const char *text_of(const mp_encoding *job, size_t index)
{
    return json_string_value(json_array_get(job->texts, index));
}

static bool is_last(const mp_encoding *job, size_t index)
{
    return index + 1 == json_array_size(job->texts);
}

static void put_vector(mp_encoding *job, size_t index, const void *vector)
{
    memcpy(MP_ITEMS(float, job->vectors) + index * job->width, vector, job->width * sizeof(float));
}

static const char *prefix_of(const mp_encoding *job, size_t index)
{
    const mp_bert *bert = &job->model->bert;
    bool is_query = job->has_query && !index;
    return job->has_prefixes ? ""
                             : mp_buf_text(is_query ? &bert->query_prefix : &bert->document_prefix);
}

static mp_encoding *next_job(const worker *w)
{
    mp_encoding *batch = NULL;
    for (mp_encoding *job = TAILQ_FIRST(&jobs); job; job = TAILQ_NEXT(job, in_queue)) {
        if (job->begun == json_array_size(job->texts) || !mp_shared_model_is_loaded(job->model) ||
            has_failed(job))
            continue;
        if (job->has_query)
            return job;
        batch = batch ? batch : job;
    }
    return w == for_queries ? NULL : batch;
}

static bool take_text(worker *w)
{
    mp_encoding *job = next_job(w);
    if (!job)
        return false;
    const mp_shared_model *model = job->model;
    size_t index = job->begun++;
    if (!job->has_query) {
        TAILQ_REMOVE(&jobs, job, in_queue);
        TAILQ_INSERT_TAIL(&jobs, job, in_queue);
    }
    job->width = model->bert.width;
    mp_buf_truncate(&w->room, 0);
    mp_buf_printf(&w->room, "%s%s", prefix_of(job, index), text_of(job, index));
    if (w->room.failed ||
        (!index && !MP_EXTEND(float, job->vectors, json_array_size(job->texts) * job->width))) {
        mp_buf_free(&w->room);
        mp_no_memory(&job->err);
    } else if (model->kept_vector.size &&
               strcmp(mp_buf_text(&model->kept_text), w->room.data) == 0) {
        put_vector(job, index, model->kept_vector.data);
    } else {
        job->active++;
        w->job = job;
        w->index = index;
        w->has_tokens = false;
    }
    return true;
}

static void keep(mp_shared_model *model, const mp_buf *text, const float *vector)
{
    mp_buf_free(&model->kept_text);
    mp_buf_free(&model->kept_vector);
    mp_buf_add(&model->kept_text, text->data, text->size);
    if (!model->kept_text.failed)
        mp_buf_add(&model->kept_vector, vector, model->bert.width * sizeof *vector);
}

/* Without the lock. Sets `*vector` after the last layer. */
static bool compute(worker *w, const mp_bert *bert, const float **vector, mp_error *err)
{
    if (!w->has_tokens)
        return w->has_tokens = mp_forward_begin(&w->pass, bert, w->room.data, w->room.size, err);
    mp_forward_layer(&w->pass);
    return w->pass.depth < bert->depth || (*vector = mp_forward_pool(&w->pass, err));
}

static bool advance_text(worker *w)
{
    mp_encoding *job = w->job;
    const float *vector = NULL;
    mp_error err;
    if (!job)
        return false;
    if (!has_failed(job)) {
        pthread_mutex_unlock(&lock);
        bool ok = compute(w, &job->model->bert, &vector, &err);
        pthread_mutex_lock(&lock);
        if (ok && !vector)
            return true;
        if (!ok)
            job->err = err;
        if (!ok && err.code != MP_OUT_OF_MEMORY)
            job->model->fault = err;
    }
    if (vector)
        put_vector(job, w->index, vector);
    if (vector && is_last(job, w->index))
        keep(job->model, &w->room, vector);
    job->active--;
    w->job = NULL;
    return true;
}

static void *work(void *context)
{
    worker *w = context;
    pthread_mutex_lock(&lock);
    while (!is_paused) {
        if (!advance_text(w) && !hand_back_one() && !load_some(w) && !take_text(w))
            pthread_cond_wait(&has_work, &lock);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

static size_t count_cores(void)
{
    size_t count = mp_count_cores();
    return count < MOST_CORES ? count : MOST_CORES;
}

/* False if none runs, and one should. */
static bool ensure_threads(void)
{
    for (size_t wanted = is_paused || thread_count ? 0 : count_cores() + 1; thread_count < wanted;
         thread_count++) {
        if (!mp_thread_start(&workers[thread_count].thread, work, &workers[thread_count]))
            break;
    }
    /* With fewer threads than before a fork, the texts of the missing ones are lost. */
    for (worker *w = workers + thread_count; !is_paused && w < workers + MP_COUNT(workers); w++) {
        if (w->job) {
            mp_no_memory(&w->job->err);
            advance_text(w);
        }
    }
    pthread_cond_broadcast(&has_work);
    return is_paused || thread_count;
}

bool mp_encoder_start(mp_encoding *job)
{
    pthread_mutex_lock(&lock);
    job->model = ensure_threads() ? mp_shared_model_take(job->folder, job->most_tokens) : NULL;
    bool ok = job->model != NULL;
    if (ok)
        TAILQ_INSERT_TAIL(&jobs, job, in_queue);
    pthread_mutex_unlock(&lock);
    return ok;
}

void mp_encoder_cancel(mp_encoding *job)
{
    pthread_mutex_lock(&lock);
    job->is_cancelled = true;
    ensure_threads();
    pthread_mutex_unlock(&lock);
}

bool mp_encoder_holds(const char *folder)
{
    pthread_mutex_lock(&lock);
    const mp_shared_model *model = mp_shared_model_find(folder);
    bool is_held = model && mp_shared_model_is_loaded(model);
    pthread_mutex_unlock(&lock);
    return is_held;
}

void mp_encoder_pause(void)
{
    pthread_mutex_lock(&lock);
    size_t count = thread_count;
    is_paused = true;
    thread_count = 0;
    pthread_cond_broadcast(&has_work);
    pthread_mutex_unlock(&lock);
    for (size_t i = 0; i < count; i++)
        pthread_join(workers[i].thread, NULL);
}

void mp_encoder_resume(void)
{
    pthread_mutex_lock(&lock);
    is_paused = false;
    if (!TAILQ_EMPTY(&jobs))
        ensure_threads();
    pthread_mutex_unlock(&lock);
}

void mp_encoder_forget(void)
{
    pthread_mutex_lock(&lock);
    for (worker *w = workers; w < workers + MP_COUNT(workers); w++) {
        mp_forward_free(&w->pass);
        mp_buf_free(&w->room);
        w->job = NULL;
    }
    for (mp_encoding *job = TAILQ_FIRST(&jobs); job; job = TAILQ_NEXT(job, in_queue))
        mp_shared_model_release(job->model);
    TAILQ_INIT(&jobs);
    pthread_mutex_unlock(&lock);
}
