/*
help = "How many case ids the audited arms share, and how many of those have another expected answer."
materialize = true
*/
{% set scores = ref('_case_scores', using={'_wanted': '_audited_measures'}, reduce='mean', missing='drop', by=none, cluster=none) %}
{% set relabelled = 'filter (where before.expected <> after.expected)' %}
select
    count(*) as shared,
    count(*) {{ relabelled }} as relabelled,
    -- Both start with the id, so both come from the same case.
    min(before.case_id || ': ' || before.expected) {{ relabelled }} as baseline_example,
    min(after.case_id || ': ' || after.expected) {{ relabelled }} as candidate_example
from {{ scores }} as before
join {{ scores }} as after on after.case_key = before.case_key
where before.measure_key in (select measure_key from {{ ref('_audited') }} where side = 'baseline')
    and after.measure_key in (select measure_key from {{ ref('_audited') }} where side = 'candidate')
