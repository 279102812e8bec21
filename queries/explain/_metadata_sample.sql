/*
help = "The size of the arms' metadata, judged by its first rows. No row if there is none."
materialize = true
*/
with sampled as materialized (
    select strlen(cast(meta as varchar)) as bytes
    from _results
    where meta is not null and series_key in {{ resolved.keys or '(select unnest([baseline_key, candidate_key]) from %s)' % ref('_comparisons') }}
    limit 1000
)

select avg(bytes) as bytes_per_row from sampled having count(*) > 0
