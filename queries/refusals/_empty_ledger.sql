/*
help = "Refuses an empty ledger."
*/
select 'The ledger is empty. Start it with `evalsql log variant` or `evalsql log checkpoint`, '
    || 'or read yours in with `evalsql ingest FILE --into log`.' as refusal
where not exists (from _standing_entries)
