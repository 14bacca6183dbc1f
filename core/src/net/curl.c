#include "net/curl.h"

bool mp_curl_start(mp_transfer *transfer)
{
    (void)transfer;
    return false;
}

void mp_curl_cancel(mp_transfer *transfer)
{
    (void)transfer;
}

void mp_curl_on_set_up(void (*hook)(void))
{
    (void)hook;
}

void mp_curl_pause(void)
{
}

void mp_curl_resume(void)
{
}

void mp_curl_forget(void)
{
}
