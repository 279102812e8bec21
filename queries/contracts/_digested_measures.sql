/*
help = "The audited measures whose cases need a digest. Two with one fingerprint hold the same cases, so one will do."
*/
select *
from {{ ref('_audited_measures') }}
qualify fingerprint is null or measure_key = min(measure_key) over (partition by fingerprint)
