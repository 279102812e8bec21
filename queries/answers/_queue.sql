/*
help = "The review queue without its texts, in order, and in batches of about 16 MB of them."
materialize = true
guards = ["_unknown_direction", "_unranked_cases"]

[params]
kind = { type = "choice", choices = ["regression", "improvement", "both_wrong_changed", "both_right_changed"], required = false, help = "Only this kind." }
new = { type = "bool", help = "Leave out cases that have a note, and flaky ones." }
sample = { type = "int", required = false, min = 1, help = "At most this many cases, shared fairly among the kinds and slices." }
*/
with ranked as (
    select
        case_key, pairs.case_id, slice, baseline_score, candidate_score, abs(delta) as distance, text_bytes, note_status, note,
        case movement(delta, comparisons.gain_sign, threshold, tie)
            when 'worsened' then 1
            when 'improved' then 2
            else case when is_binary and has_outputs and not repeated and output_changed
                then if((baseline_score = 1) = (comparisons.gain_sign > 0), 4, 3)
            end
        end as priority
    from {{ ref('_case_pairs', by=none, cluster=none) }} as pairs
    join {{ ref('_thresholds', by=none, cluster=none) }} as thresholds using (comparison)
    join {{ ref('_comparisons') }} as comparisons using (comparison)
    left join {{ ref('_notes') }} as notes on notes.case_id = pairs.case_id and notes.dataset = comparisons.dataset and notes.metric = comparisons.metric
    where delta is not null
    {% if new %}
        and case_key not in (select case_key from {{ ref('_old_cases') }})
    {% endif %}
    {% if where %}
        and case_key in (select case_key from {{ ref('_matching_cases') }})
    {% endif %}
),

queue as (
    select *, case priority
        when 1 then 'regression' when 2 then 'improvement' when 3 then 'both_wrong_changed' else 'both_right_changed'
    end as kind
    from ranked
    where priority is not null
)
{% if sample %}

-- Within a kind, slices give their largest changes first, and share by the root of their size, so small ones are heard.
, within_slices as (
    select *, row_number() over (partition by kind, slice order by distance desc, case_id)
        / sqrt(count(*) over (partition by kind, slice)) as place
    from queue
    where kind = coalesce({{ kind }}, kind)
),

-- Kinds take turns, so that none is crowded out.
sampled as (
    select
        *,
        count(*) over (partition by kind) as kind_cases,
        row_number() over (partition by kind order by place, distance desc, case_id) as turn
    from within_slices
    order by turn, kind
    limit {{ sample }}
)
{% endif %}

select *, row_number() over so_far as position, cast(floor(sum(text_bytes + 100) over so_far / 16e6) as bigint) as batch
from {{ 'sampled' if sample else 'queue' }}
where kind = coalesce({{ kind }}, kind)
window so_far as (order by priority, distance desc, case_id rows unbounded preceding)
