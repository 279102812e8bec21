/*
help = "The verdict: trade, improvement, regression, localized, inert, undetermined, noise or churn, with the reason."
*/
{% from 'words.jinja' import counted %}
{% set maybe_inert = not hints('_tally_hints').some_moved %}
{% set moved = counted('movers', 'case') ~ " || ' moved'" %}
select
    verdict,
    case verdict
        when 'trade' then 'The candidate is better ' || coalesce('on ' || better_on, 'overall')
            || ' but worse ' || coalesce('on ' || worse_on, 'overall') || '.'
        when 'improvement' then 'The candidate is better overall, and no slice is significantly worse.'
        when 'regression' then 'The candidate is worse overall, and no slice is significantly better.'
        when 'localized' then 'No overall change is shown, but the candidate is '
            || coalesce('better on ' || better_on, 'worse on ' || worse_on) || '.'
        {% if maybe_inert %}
        when 'inert' then 'Every case scored the same on this set' || case
            when outputs_changed is null then '; whether outputs changed is not known.'
            when outputs_changed = 0 then ', and no output changed.'
            else ', although ' || {{ counted('outputs_changed', 'output') }} || ' changed.'
        end
        {% endif %}
        when 'undetermined' then {{ moved }}
            || ' with no clear direction; telling that from noise takes a rerun of the baseline (--null-arm).'
        when 'noise' then {{ moved }} || ', not significantly more than the ' || floor || ' that move when the baseline is rerun.'
        else {{ moved }} || ', against ' || floor || ' when the baseline is rerun, with no direction and no pattern by slice.'
    end as reason,
    movers as discordant, floor, floor_p_value
from {{ ref('_verdicts') }}
{% if maybe_inert %}
cross join {{ ref('_output_changes', by=none, cluster=none) }}
{% endif %}
