/*
help = "The review queue without its texts, in order, and in batches of about 16 MB of them."
materialize = true

[params]
kind = { type = "choice", choices = ["regression", "improvement", "both_wrong_changed", "both_right_changed"], required = false, help = "Only this kind." }
new = { type = "bool", help = "Leave out cases that have a note, and flaky ones." }
sample = { type = "int", required = false, min = 1, help = "At most this many cases: mostly regressions, spread over the slices." }
*/
with moved as (
    select
        comparison, case_key, pairs.case_id, slice, {{ 'label' if by else 'slice as label' }}, {{ 'is_first, ' if by.regroups else '' }}
        baseline_score, candidate_score, abs(delta) as distance, text_bytes, note_status, note,
        case movement(delta, thresholds.gain_sign, threshold, tie)
            when 'worsened' then 1 when 'fell' then 2 when 'improved' then 3 when 'rose' then 4
            else case when is_binary and has_outputs and not repeated and output_changed and thresholds.gain_sign is not null
                then if((baseline_score = 1) = (thresholds.gain_sign > 0), 6, 5)
            end
        end as priority
    from {{ ref('_case_pairs', cluster=none) }} as pairs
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

{% set kind_name -%}
case priority when 1 then 'regression' when 2 then 'fell' when 3 then 'improvement' when 4 then 'rose' when 5 then 'both_wrong_changed' else 'both_right_changed' end
{%- endset %}
-- A row for each case and group.
wanted as {{ 'materialized ' if sample else '' }}(
    select * from moved where priority is not null{% if kind %} and {{ kind_name }} = {{ kind }}{% endif %}

),

{% if sample %}
sizes as (
    select
        comparison, priority, label, group_kind_cases,
        sum(group_kind_cases) over (partition by comparison, label)::bigint as group_cases,
        sum(cases) over (partition by comparison, priority)::bigint as kind_cases,
        max(group_kind_cases) over (partition by comparison, priority) as largest_group,
        sum(case priority when 1 then cases when 3 then -cases else 0 end) over (partition by comparison)::bigint as net_loss
    from (
        select comparison, priority, label, count(*) as group_kind_cases, count({{ 'if(is_first, 1, null)' if by.regroups else '*' }}) as cases
        from wanted
        group by comparison, priority, label
    ) as counted
),

-- Groups give their largest changes first, and share by the root of their size. Each one's first case comes early.
placed as (
    select numbered.*, group_cases, group_kind_cases, kind_cases, net_loss, (number - 0.9e0) / sqrt(group_kind_cases) as place
    from (
        select *, row_number() over (partition by comparison, priority, label order by distance desc, lot) as number
        -- A digest breaks ties: the same on every run, and blind to how the ids are spelled.
        from (select *, md5(case_id) as lot from wanted) as drawn
    ) as numbered
    join sizes on sizes.comparison = numbered.comparison and sizes.priority = numbered.priority and sizes.label is not distinct from numbered.label
    {% if not by.regroups %}
    -- The places up to here hold a whole sample of each kind, so the others need not be sorted again.
    where number - 1 <= {{ sample }} * sqrt(group_kind_cases * 1e0 * largest_group) / kind_cases
    {% endif %}
),
{% endif %}

queue as (
    {% if by.regroups %}
    select * replace (all_labels as label{{ ', best_place as place' if sample else '' }})
    from {{ 'placed' if sample else 'wanted' }}
    join (
        select comparison, case_key, string_agg(label, '; ' order by label) as all_labels
        {% if sample %}
            , min(place) as best_place, list({label: label, group_cases: group_cases, group_kind_cases: group_kind_cases}) as all_groups
        {% endif %}
        from {{ 'placed' if sample else 'wanted' }}
        group by comparison, case_key
    ) as gathered using (comparison, case_key)
    where is_first
    {% else %}
    select * from {{ 'placed' if sample else 'wanted' }}
    {% endif %}
)
{% if sample %}

-- Kinds take turns: of 100 places, regressions get 80, and what the others leave. A comparison with a net loss gets more.
, sampled as (
    select
        *,
        (row_number() over (partition by comparison, priority order by place, distance desc, lot) - 1e0)
            / (case priority when 1 then 80 when 5 then 4 when 6 then 1 else 15 end) / sqrt(1 + greatest(0, net_loss)) as turn
    from queue
    order by turn, priority, kind_cases desc, comparison
    limit {{ sample }}
)
{% endif %}

select
    queued.*, {{ kind_name }} as kind, baseline, candidate, dataset, metric, baseline_key, candidate_key,
    row_number() over so_far as position, cast(floor(sum(text_bytes + 100) over so_far / 16e6) as bigint) as batch
from {{ 'sampled' if sample else 'queue' }} as queued
join {{ ref('_comparisons') }} as comparisons using (comparison)
window so_far as (order by priority, distance desc, case_id, comparison rows unbounded preceding)
