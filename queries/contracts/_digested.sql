/*
help = "The audited arms whose cases need a digest. Two with one fingerprint hold the same cases, so one will do."
*/
select * from {{ ref('_audited') }}
qualify row_number() over (partition by coalesce(fingerprint, series_key::varchar) order by series_key) = 1
