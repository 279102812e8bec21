/*
help = "What holds for the whole of each run near an event: its contract, its knobs, and the columns that have one value in it."
materialize = true
*/
{% set rows = ref('_repeats', using={'_requested': '_history_list'}) %}
with near as materialized (
    select * from {{ ref('_history_runs') }} as runs
    where exists (from {{ ref('_events') }} where series = runs.series and runs.run between run - 5 and run + 4)
),

-- One row of each run shows which columns are worth reading in full.
sampled as materialized (
    select series, run, series_key, key as name, value ->> '$' as value
    from (
        select series_key, arg_min(meta, case_key) as meta from {{ rows }}
        where series_key in (select series_key from near) and score is not null
        group by series_key
    )
    join near using (series_key)
    cross join json_each(meta)
    where type <> 'NULL'
),

doubted as materialized (
    select series_key, name
    from sampled
    window same_column as (partition by series, name)
    qualify count(distinct value) over same_column between 2 and greatest(2, count(*) over same_column - 3)
),

whole as (
    select series_key, name
    from (select series_key, name, meta ->> _json_pointer(name) as value from {{ rows }} join (select distinct * from doubted) using (series_key) where score is not null)
    group by series_key, name
    having min(value) = max(value) and 2 * count(value) > count(*) and count(*) > 1
)

select series, run, name, value, false as is_declared from sampled semi join whole using (series_key, name)
union
select series, run, regexp_replace(field, '^control[.]', ''), value, true from near join contracts using (arm, dataset, metric) where field <> 'controls'
union
select series, run, name, coalesce(config ->> _json_pointer(name), 'unset'), false
from near
join arms using (arm)
join (select distinct series, unnest(json_keys(config)) as name from near join arms using (arm)) using (series)
where config is not null
