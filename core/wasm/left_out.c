/* What this build has in place of the parts that need files or a database. */
#include "base/zone/table.h"
#include "call/flow.h"
#include "policy/models/embedder.h"
#include "policy/models/extractor.h"

/* With neither a driver nor a service, the options refuse them. */
const mp_backend mp_local_backend = {.name = "local"};
const mp_backend mp_postgres_backend = {.name = "postgres"};

/* A hosted backend has no use for these options. */
bool mp_embedder_configure(mp_config *config, mp_error *err)
{
    (void)config;
    (void)err;
    return true;
}

bool mp_extractor_configure(mp_config *config, mp_error *err)
{
    return mp_embedder_configure(config, err);
}

static mp_step refuse(const char *what, mp_error *err)
{
    mp_error_set(err, MP_UNSUPPORTED,
                 "`%s` needs mempin's native library, which is not available here; run `mempin %s` "
                 "on a machine that has it",
                 what, what);
    return MP_STEP_FAILED;
}

mp_step mp_import_start(mp_call *call)
{
    return refuse("import", &call->err);
}

mp_step mp_upload_start(mp_call *call)
{
    return mp_import_start(call);
}

mp_step mp_file_command_start(mp_call *call)
{
    return refuse("file_command", &call->err);
}

mp_step mp_copy_out_start(mp_call *call)
{
    return refuse("copy", &call->err);
}

mp_step mp_copy_in_start(mp_call *call)
{
    return refuse("copy", &call->err);
}

json_t *mp_copy_plan(const mp_config *config, const json_t *question, mp_error *err)
{
    (void)config;
    (void)question;
    refuse("copy", err);
    return NULL;
}

/* The host then looks in its own data, and gives `zone_offsets`. */
bool mp_zone_load_named(const char *name, mp_zone **zone, mp_error *err)
{
    (void)name;
    (void)zone;
    return mp_zone_fail_as_unknown(err);
}

bool mp_zone_load_system(mp_zone **zone, mp_error *err)
{
    return mp_zone_load_named("system", zone, err);
}

/* So no call ever holds an import, an embedding or an extraction. */
void mp_import_explain(const struct mp_import *import, mp_error *err)
{
    (void)import;
    (void)err;
}

void mp_import_free(struct mp_import *import)
{
    (void)import;
}

void mp_embedding_free(struct mp_embedding *embedding)
{
    (void)embedding;
}

void mp_extraction_free(struct mp_extraction *x)
{
    (void)x;
}
