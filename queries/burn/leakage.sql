/*
help = "How much of each campaign was written by reading failed cases, and whether those cases were fixed more often."
materialize = true
guards = ["_empty_ledger"]

[params]
pass_score = { type = "float", required = false, help = "The score at which a case passes. Needed for fix rates on graded scores." }
*/
{% set pass = 'coalesce(cast(%s as double), (1 + edits.gain_sign) / 2e0)' % pass_score %}
{% macro passes(score) %}(edits.gain_sign * ({{ score }} - {{ pass }}) >= -tolerance(abs({{ score }}))){% endmacro %}
with motives as materialized (
    select distinct campaign, entry, unnest(motivated_by) as case_id
    from variants
    semi join {{ ref('_chosen_campaigns') }} using (campaign)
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
    from {{ ref('_case_pairs', using={'_requested': '_edits'}, metric=none, slice=none, by=none, cluster=none, reduce='mean') }} as pairs
    join {{ ref('_comparisons', using={'_requested': '_edits'}, metric=none) }} as comparisons using (comparison)
    join {{ ref('_edits') }} as edits using (baseline, candidate, dataset, metric)
    left join motives on motives.entry = edits.entry and motives.case_id = pairs.case_id
    left join first_reads on first_reads.campaign = edits.campaign and first_reads.case_id = pairs.case_id
    where delta is not null and comparison in (
        select comparison
        from {{ ref('tallies', using={'_requested': '_edits'}, metric=none, slice=none, by=none, cluster=none, reduce='mean') }}
    )
),

-- How often an edit fixed a case that its parent failed: among those read for it, and among those nobody had read yet.
fixes as materialized (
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
),

edits as (
    select
        campaign,
        count(variant_id) as variants,
        count(*) filter (where kept) as kept,
        count(*) filter (where kept and len(motivated_by) > 0) as failure_driven,
        count(*) filter (where len(motivated_by) > 0) as motivated
    from {{ ref('_chosen_campaigns') }}
    left join variants using (campaign)
    group by campaign
),

cases as (
    select
        campaign,
        count(distinct case_id) as cases_read,
        count(*) filter (where entry in (select entry from {{ ref('_edits') }})) as reads_expected
    from motives
    group by campaign
)

select
    campaign, variants, kept, failure_driven,
    failure_driven / nullif(kept, 0) as intensity,
    coalesce(cases_read, 0) as cases_read,
    {% for group in ['read', 'unread'] %}
    if(failure_is_defined, {{ group }}_failures, null) as {{ group }}_failures,
    if(failure_is_defined, {{ group }}_fixed / nullif({{ group }}_failures, 0), null) as {{ group }}_fix_rate,
    {% endfor %}
    case
        when motivated = 0 then 'No variant names a case that motivated it.'
        when failure_is_defined is null
            then 'Fix rates need a failure-driven variant and its parent, both logged with --arm.'
        when not failure_is_defined then 'The scores are graded: give --pass-score to say which cases failed.'
        when reads_found < reads_expected
            then 'The stored results lack ' || counted(reads_expected - reads_found, 'id') || ' in motivated_by.'
    end as reason
from edits
left join cases using (campaign)
left join fixes using (campaign)
order by campaign
