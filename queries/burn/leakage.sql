/*
help = "How much of each campaign was written by reading failed cases, and whether those cases were fixed more often."
materialize = true
guards = ["_empty_ledger", "_undirected_campaign"]
*/
with edits as (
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
        count(*) filter (where entry in (select entry from {{ ref('_edits', metric=none, dataset=none) }})) as reads_expected
    from {{ ref('_motives') }}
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
    end as reason,
    coalesce(holdout_cases_read, 0) as holdout_cases_read
from edits
left join cases using (campaign)
left join (select campaign, count(distinct case_id) as holdout_cases_read from {{ ref('_leaks') }} group by campaign) using (campaign)
left join {{ ref('_fixes', metric=none, dataset=none) }} using (campaign)
order by campaign
