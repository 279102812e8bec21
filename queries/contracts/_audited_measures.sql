/*
help = "Stands in for `_wanted` in an audit. An arm audited against itself is read once."
guards = ["_audit_guard", "_choice_guard"]
*/
select distinct * exclude (side) from {{ ref('_audited') }}
