/*
help = "The comparisons, with no `gain_sign` where a case's own score does not say whether that case got better."
materialize = true
*/
{% if resolved.is_derived %}
-- A formula that is undefined on some single case, as cost per success is on a failure, cannot rank cases.
with undefined as materialized (
    select distinct series_key from {{ ref('_scored_repeats') }} where score is not null and finite({{ resolved.formula.over('term_{0}') }}) is null
)

select * replace (if(exists (from undefined where series_key in (baseline_key, candidate_key)), null, gain_sign) as gain_sign)
from {{ ref('_comparisons') }}
{% else %}
-- For AUROC that depends on the case's label, and on all the other cases.
select * replace (null::integer as gain_sign) from {{ ref('_comparisons') }}
{% endif %}
