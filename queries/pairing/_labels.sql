/*
help = "The slices and meta keys of the wanted measures."
materialize = true
*/
with wanted as (
    select slice, meta
    from _labelled_results
    where series_key in (select unnest(series_keys) from {{ ref('_wanted') }})
)

select 'slice' as kind, slice as name from wanted
union
select 'meta key' as kind, unnest(json_keys(meta)) as name from wanted
