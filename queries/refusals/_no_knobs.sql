/*
help = "Says so when no arm has a configuration, since an empty list would not."
*/
select null as refusal, 'No arm has a configuration. Store one column per knob with `evalsql ingest FILE --into arms`.' as note
where not exists (from {{ ref('_settings') }})
