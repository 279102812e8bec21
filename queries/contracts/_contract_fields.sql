/*
help = """
Each side's contract, one row per field: here, what two arms declare and what their cases give. A `doubt` says why
a field cannot be relied on."""
materialize = true

[params]
cluster = { required = false, of_metric = true, help = "The meta key whose cases count as one draw, whatever the arms declare." }
*/
{% set scores = ref('_repeats', using={'_requested': '_audited'}) %}
{% set relabelled = 'filter (where before.expected <> after.expected)' %}
with unlike as materialized (
    select side, series_key from {{ ref('_audited') }} qualify count(distinct coalesce(fingerprint, series_key::varchar)) over () > 1
),

-- How many case ids the sides share, and how many of those have another expected answer.
overlap as materialized (
    select
        count(distinct before.case_key) as shared,
        count(distinct before.case_key) {{ relabelled }} as relabelled,
        -- Both start with the id, so both come from the same case.
        min(before.case_id || ': ' || before.expected) {{ relabelled }} as baseline_example,
        min(after.case_id || ': ' || after.expected) {{ relabelled }} as candidate_example
    from {{ scores }} as before
    join {{ scores }} as after on after.case_key = before.case_key
    where before.series_key in (select series_key from unlike where side = 'baseline')
        and after.series_key in (select series_key from unlike where side = 'candidate')
),

sides as (
    select
        audited.*, population, populations.cases, unscored_repeats, score, direction, overlap.*,
        -- The digests then differ only because one arm's questions were not stored.
        not audited.has_inputs and bool_or(audited.has_inputs) over () and shared = max(populations.cases) over () as lacks_inputs
    from {{ ref('_audited') }} as audited
    join {{ ref('_populations', using={'_requested': '_audited'}) }} as populations on populations.series_key = audited.series_key
    join {{ ref('summary', using={'_each_arm': '_audited_arms', '_requested': '_audited_arms'}, arm=none, slice=none, by=none, same_unit=true, confidence=0.95) }} as summary
        on (summary.arm, summary.dataset, summary.metric) = (audited.arm, audited.dataset, audited.metric)
    cross join overlap
),

derived as (
    select side, fields.*
    from sides
    cross join lateral (
        values
            ('name', arm, null),
            ('population', if(lacks_inputs, null, population),
                if(lacks_inputs, 'the ids agree, but ' || quoted(arm) || ' has no inputs stored', null)),
            ('rows', cases::varchar, null),
            ('metric', metric, null),
            ('value', score::varchar,
                if(unscored_repeats > 0,
                    quoted(arm) || ' has ' || counted(unscored_repeats, 'unscored row') || ', left out of its value', null)),
            ('expected', if(side = 'baseline', baseline_example, candidate_example),
                if(relabelled > 0, counted(relabelled, 'case') || ' with another expected answer', null))
    ) as fields (field, value, doubt)
    where value is not null or doubt is not null
),

declared as (
    select sides.side, field, value, doubt, is_overridden
    from sides
    join (select distinct * exclude (comparison, side) from {{ ref('_stated_fields', using={'_requested': '_audited_pair'}) }}) using (series_key)
    where not is_derived_field(field)
),

-- A side that declares no direction has that of the metric's name, which is evidence only if the other side agrees.
undirected as (
    select side, 'direction' as field, coalesce(direction, 'unknown') as value
    from sides
    qualify count(distinct coalesce(direction, 'unknown')) over () = 1
        and side not in (select side from declared where field = 'direction')
),

others as (
    select side, 'metrics.' || other.metric as field, 'present' as value
    from sides
    join _series as other using (arm, dataset)
    where other.metric not in (select metric from sides)
)

select 1 as comparison, * from (from derived union all by name from declared union all by name from undirected union all by name from others)
