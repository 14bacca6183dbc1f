#include "store/postgres/settings.h"

#include <stdlib.h>
#include <string.h>

/* libpq shows them only for a connection, so this starts one with a setting that fails it before
 * any lookup or socket. */
bool mp_pg_settings_load(mp_pg_settings *settings, const char *url)
{
    static const char *const names[] = {"dbname", "channel_binding", NULL};
    const char *values[] = {url, "invalid", NULL};
    PGconn *conn = libpq.connectStartParams(names, values, true);
    settings->all = conn ? libpq.conninfo(conn) : NULL;
    settings->in_url = libpq.conninfoParse(url, NULL);
    libpq.finish(conn);
    return settings->all && settings->in_url;
}

void mp_pg_settings_free(mp_pg_settings *settings)
{
    libpq.conninfoFree(settings->in_url);
    libpq.conninfoFree(settings->all);
}

/* Or the list's end, whose every member is NULL. */
static const PQconninfoOption *find(const PQconninfoOption *options, const char *keyword)
{
    while (options->keyword && strcmp(options->keyword, keyword) != 0)
        options++;
    return options;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

const char *mp_pg_setting(const mp_pg_settings *settings, const char *keyword)
{
    return or_empty(find(settings->all, keyword)->val);
}

bool mp_pg_setting_is_given(const mp_pg_settings *settings, const char *keyword)
{
    const PQconninfoOption *found = find(settings->all, keyword);
    return *or_empty(find(settings->in_url, keyword)->val) ||
           (found->envvar && getenv(found->envvar)) ||
           strcmp(or_empty(found->val), or_empty(found->compiled)) != 0;
}

static size_t count_entries(const char *list)
{
    size_t count = *list != '\0';
    for (; *list; list++)
        count += *list == ',';
    return count;
}

/* An empty entry cannot be passed alone, since libpq would then use the whole list. */
static bool splits_into(const char *list, size_t count)
{
    return !*list || (count_entries(list) == count && *list != ',' && !strstr(list, ",,") &&
                      list[strlen(list) - 1] != ',');
}

size_t mp_pg_host_count(const mp_pg_settings *settings)
{
    const char *hosts = mp_pg_setting(settings, "host");
    const char *addresses = mp_pg_setting(settings, "hostaddr");
    size_t count = count_entries(*hosts ? hosts : addresses);
    size_t ports = count_entries(mp_pg_setting(settings, "port"));
    bool can_split = count && splits_into(hosts, count) && splits_into(addresses, count) &&
                     (ports <= 1 || ports == count);
    return can_split ? count : 1;
}

void mp_pg_host_setting(const mp_pg_settings *settings, const char *keyword, size_t host,
                        mp_buf *entry)
{
    const char *list = mp_pg_setting(settings, keyword);
    if (count_entries(list) < 2)
        return;
    for (; host; host--)
        list = strchr(list, ',') + 1;
    size_t size = strcspn(list, ",");
    if (size)
        mp_buf_add(entry, list, size);
    else
        mp_buf_puts(entry, or_empty(find(settings->all, keyword)->compiled));
}
