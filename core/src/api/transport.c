/* Carries a call's HTTP request to a driver, or its texts to the encoder, and the outcome back. */
#include <stddef.h>

#include "api/job.h"
#include "net/host.h"

static void on_transfer_done(mp_transfer *transfer)
{
    /* A hosted call's step only computes. With this little to read, the driver's thread takes it
     * and saves waking another. More would keep the other transfers waiting, and so would
     * the store, which an embedder's answer leads back to. */
    enum { BRIEF_SIZE = 32 * 1024 };
    mp_job *job = (mp_job *)(void *)((char *)transfer - offsetof(mp_job, transfer));
    bool is_brief = job->client->config.target.backend->service &&
                    transfer->request->body.size + transfer->response->body.size <= BRIEF_SIZE;
    mp_lock();
    if (is_brief)
        mp_job_proceed_here(job);
    else
        mp_job_proceed(job);
    mp_jobs_wake_worker();
    mp_unlock();
}

static bool ask_host(mp_job *job, const mp_request *request)
{
    mp_buf event = {0};
    mp_host_write_request(request, ++job->host_requests, &event);
    if (!mp_job_post(job, &event))
        return false;
    job->awaits_host = true;
    mp_job_sleep(job, mp_call_await_host(job->call));
    return true;
}

static bool ask_curl(mp_job *job, const mp_request *request, mp_response *response)
{
    job->transfer =
        (mp_transfer){.request = request, .response = response, .done = on_transfer_done};
    if (!mp_curl_start(&job->transfer))
        return false;
    job->state = MP_FETCHING;
    return true;
}

void mp_job_send(mp_job *job)
{
    const mp_request *request = mp_call_request(job->call);
    mp_response *response = mp_call_response(job->call);
    bool is_for_host =
        (job->client->config.uses_host_fetch && !request->is_download) || !request->url.size;
    if (is_for_host ? ask_host(job, request) : ask_curl(job, request, response))
        return;
    response->delivery = MP_NO_MEMORY;
    mp_job_proceed(job);
}

static void on_encoded(mp_encoding *encoding)
{
    mp_lock();
    mp_job_proceed(encoding->context);
    mp_jobs_wake_worker();
    mp_unlock();
}

void mp_job_encode(mp_job *job)
{
    mp_encoding *encoding = mp_call_encoding(job->call);
    encoding->done = on_encoded;
    encoding->context = job;
    job->state = MP_ENCODING;
    if (mp_encoder_start(encoding))
        return;
    mp_no_memory(&encoding->err);
    mp_job_proceed(job);
}

void mempin_feed(mempin_queue *queue, uint64_t id, const char *answer, size_t size)
{
    mp_response response = {0};
    int64_t number = mp_host_read_response(answer, size, &response);
    mp_lock();
    mp_job *job = mp_job_find(queue, id);
    if (job && job->awaits_host && mp_host_answers(number, job->host_requests)) {
        *mp_call_response(job->call) = response;
        response = (mp_response){0};
        mp_job_proceed(job);
        mp_workers_wake();
    }
    mp_unlock();
    mp_response_clear(&response);
}
