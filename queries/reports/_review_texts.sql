/*
help = "The texts of the sampled cases. Fetching them apart keeps long outputs out of the pairing join and the sample's sorts."
materialize = true
*/
{% macro text(side, column) %}min({{ column }}) filter (where measure_key = {{ side }}_key){% endmacro %}
with sampled as (
    select measure_key, case_id, input, expected, output
    from {{ ref('_case_scores', by=none, cluster=none) }}
    where case_id in (select case_id from {{ ref('_review_sample') }})
)

select
    case_id,
    coalesce({{ text('candidate', 'input') }}, {{ text('baseline', 'input') }}) as input,
    coalesce({{ text('candidate', 'expected') }}, {{ text('baseline', 'expected') }}) as expected,
    {{ text('baseline', 'output') }} as baseline_output,
    {{ text('candidate', 'output') }} as candidate_output
from sampled
cross join {{ ref('_comparisons') }} as comparisons
group by case_id
