/*
help = """
Per campaign, how often a failure-driven edit fixed a case that its parent failed: among the cases read for that edit,
and among those that nobody had read yet."""
materialize = true

[params]
pass_score = { type = "float", required = false, help = "The score at which a case passes. Needed for fix rates on graded scores." }
*/
{% from 'statistics.jinja' import tolerance %}
{% set pass = 'coalesce(cast(' ~ pass_score ~ ' as double), (1 + edits.gain_sign) / 2e0)' %}
{% macro passes(score) %}(edits.gain_sign * ({{ score }} - {{ pass }}) >= -{{ tolerance('abs(' ~ score ~ ')') }}){% endmacro %}
with first_reads as (
    select campaign, case_id, min(entry) as entry from {{ ref('_cases_read') }} group by campaign, case_id
),

cases as (
    select
        edits.campaign,
        baseline_score in (0, 1) and candidate_score in (0, 1) as is_binary,
        not {{ passes('baseline_score') }} as failed,
        {{ passes('candidate_score') }} as passed,
        motives.entry is not null as was_read,
        -- Later reads do not count: they pick the cases that this edit left unfixed.
        coalesce(first_reads.entry > edits.entry, true) as never_read
    from {{ ref('_sound_pairs', metric=none, dataset=none, slice=none, by=none, cluster=none, reduce='mean') }} as pairs
    join {{ ref('_comparisons', metric=none, dataset=none) }} using (comparison)
    join {{ ref('_edits') }} as edits using (baseline, candidate, dataset, metric)
    left join {{ ref('_cases_read') }} as motives on motives.entry = edits.entry and motives.case_id = pairs.case_id
    left join first_reads on first_reads.campaign = edits.campaign and first_reads.case_id = pairs.case_id
)

select
    campaign,
    bool_and(is_binary) or {{ pass_score }} is not null as failure_is_defined,
    count(*) filter (where was_read) as reads_found,
    count(*) filter (where failed and was_read) as read_failures,
    count(*) filter (where failed and was_read and passed) as read_fixed,
    count(*) filter (where failed and never_read) as unread_failures,
    count(*) filter (where failed and never_read and passed) as unread_fixed
from cases
group by campaign
