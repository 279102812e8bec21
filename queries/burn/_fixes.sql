/*
help = "How often an edit fixed a case that its parent failed: among those read for it, and among those nobody had read yet."
materialize = true
split = { list = "_edits", order = "campaign" }

[params]
pass_score = { type = "float", required = false, help = "The score at which a case passes. Needed for fix rates on graded scores." }
*/
{% set pass = 'coalesce(cast(%s as double), (1 + edits.gain_sign) / 2e0)' % pass_score %}
{% macro passes(score) %}(edits.gain_sign * ({{ score }} - {{ pass }}) >= -tolerance(abs({{ score }}))){% endmacro %}
with motives as materialized (
    from {{ ref('_motives') }}
),

first_reads as materialized (
    select campaign, case_id, min(entry) as entry from motives group by campaign, case_id
),

edited_cases as (
    select
        edits.campaign,
        baseline_score in (0, 1) and candidate_score in (0, 1) as is_binary,
        not {{ passes('baseline_score') }} as failed,
        {{ passes('candidate_score') }} as passed,
        motives.entry is not null as was_read,
        -- Later reads do not count: they pick the cases that this edit left unfixed.
        coalesce(first_reads.entry > edits.entry, true) as never_read
    from {{ ref('_case_pairs', using={'_requested': '_edits'}, slice=none, by=none, cluster=none) }} as pairs
    join {{ ref('_comparisons', using={'_requested': '_edits'}) }} as comparisons using (comparison)
    join {{ ref('_edits') }} as edits using (baseline, candidate, dataset, metric)
    left join motives on motives.entry = edits.entry and motives.case_id = pairs.case_id
    left join first_reads on first_reads.campaign = edits.campaign and first_reads.case_id = pairs.case_id
    where delta is not null and comparison in (
        select comparison
        from {{ ref('tallies', using={'_requested': '_edits'}, slice=none, by=none, cluster=none) }}
    )
)

select
    campaign,
    bool_and(is_binary) or {{ pass_score }} is not null as failure_is_defined,
    count(*) filter (where was_read) as reads_found,
    count(*) filter (where failed and was_read) as read_failures,
    count(*) filter (where failed and was_read and passed) as read_fixed,
    count(*) filter (where failed and never_read) as unread_failures,
    count(*) filter (where failed and never_read and passed) as unread_fixed
from edited_cases
group by campaign
