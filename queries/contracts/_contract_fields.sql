/*
help = """
Each side's contract, one row per field: here, what two arms declare and what their cases give. A `doubt` says why
a field cannot be relied on."""
materialize = true
*/
{% from 'words.jinja' import counted, quoted %}
with overlap as (
    {% if hints('_audit_hints').aligned %}
    select null as shared, 0 as relabelled, null as baseline_example, null as candidate_example
    {% else %}
    select * from {{ ref('_audit_overlap') }}
    {% endif %}
),

sides as (
    select
        audited.*, population, populations.cases, unscored_repeats, score_sum / nullif(tallies.cases, 0) as score, overlap.*,
        -- The digests then differ only because one arm's questions were not stored.
        not audited.has_inputs and bool_or(audited.has_inputs) over () and shared = max(populations.cases) over () as lacks_inputs
    from {{ ref('_audited') }} as audited
    join {{ ref('_digested_measures') }} as twin on twin.measure_key = audited.measure_key or twin.fingerprint = audited.fingerprint
    join {{ ref('_populations', using={'_wanted': '_digested_measures'}) }} as populations on populations.measure_key = twin.measure_key
    join {{ ref('_score_tallies', using={'_arm_measures': '_audited_measures'}, reduce='mean', slice=none) }} as tallies
        on tallies.measure_key = audited.measure_key
    cross join overlap
),

derived as (
    select side, fields.*
    from sides
    cross join lateral (
        values
            ('name', arm, null),
            ('population', if(lacks_inputs, null, population),
                if(lacks_inputs, 'the ids agree, but ' || {{ quoted('arm') }} || ' has no inputs stored', null)),
            ('rows', cases::varchar, null),
            ('metric', metric, null),
            ('value', score::varchar,
                if(unscored_repeats > 0, {{ quoted('arm') }} || ' has ' || {{ counted('unscored_repeats', 'unscored row') }} || ', left out of its value', null)),
            ('expected', if(side = 'baseline', baseline_example, candidate_example),
                if(relabelled > 0, {{ counted('relabelled', 'case') }} || ' with another expected answer', null))
    ) as fields (field, value, doubt)
    where value is not null or doubt is not null
),

declared as (
    select side, field, value, null as doubt
    from sides
    join contracts using (arm, dataset, metric)
    anti join derived using (side, field)
)

select * from derived
union all
select * from declared
union all
select side, 'direction', 'lower', null
from sides
where is_expense and direction is null
union all
select side, 'metrics.' || other.metric, 'present', null
from sides
join _series as other using (arm, dataset)
where other.metric not in (select metric from sides)
