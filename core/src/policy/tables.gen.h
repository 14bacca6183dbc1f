/* Generated from core/spec by scripts/generate. Do not edit. */
#ifndef MP_POLICY_TABLES_GEN_H
#define MP_POLICY_TABLES_GEN_H

#include "policy/operations.h"

extern const mp_field mp_option_fields[];
extern const mp_field mp_embedder_fields[];
extern const mp_field mp_local_embedder_fields[];
extern const mp_field mp_extractor_fields[];
extern const mp_field mp_write_item_fields[];
extern const mp_field mp_import_record_fields[];
extern const mp_field mp_feedback_entry_fields[];

bool mp_refine_write(mp_admission *a);
bool mp_refine_write_many(mp_admission *a);
bool mp_refine_update(mp_admission *a);
bool mp_refine_search(mp_admission *a);
bool mp_refine_filters(mp_admission *a);
bool mp_refine_by_ref(mp_admission *a);
bool mp_refine_forget(mp_admission *a);
bool mp_refine_erase(mp_admission *a);
bool mp_refine_append_items(mp_admission *a);
bool mp_refine_named_domain(mp_admission *a);
bool mp_refine_put(mp_admission *a);
bool mp_refine_reach(mp_admission *a);
bool mp_refine_copy(mp_admission *a);
bool mp_refine_create_key(mp_admission *a);
bool mp_refine_alias(mp_admission *a);
bool mp_refine_file_command(mp_admission *a);
bool mp_refine_context(mp_admission *a);
bool mp_refine_extract(mp_admission *a);

mp_step mp_capture_start(mp_call *call);
mp_step mp_import_start(mp_call *call);
mp_step mp_upload_start(mp_call *call);
mp_step mp_copy_out_start(mp_call *call);
mp_step mp_copy_in_start(mp_call *call);
mp_step mp_file_command_start(mp_call *call);
mp_step mp_context_start(mp_call *call);
mp_step mp_session_context_start(mp_call *call);
mp_step mp_profile_start(mp_call *call);

#endif
