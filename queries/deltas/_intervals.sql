/*
help = "The interval of each mean difference, by the method that suits it."
guards = ["_method_guard"]

[params]
_rescaled = { type = "bool", help = "A stand-in has rescaled the tallies, so binary scores are binary no more." }
*/
{% from 'distributions.jinja' import t_critical %}
{% from 'statistics.jinja' import wilson %}
{% set known = hints('_tally_hints') %}
{% set some_newcombe = method != 't' and not (known.none_binary or _rescaled) %}
{% set only_newcombe = method in ('auto', 'newcombe') and known.all_binary and not (cluster or _rescaled) %}
with chosen as (
    select
        *,
        case
            when {{ method }} = 'bootstrap' and overall then 'bootstrap'
            when {{ method }} <> 't' and is_binary and clusters is null then 'newcombe'
            else 't'
        end as method,
        -- A handful of differences among many ties understates the spread, and the interval with it.
        rose + fell < 10 and cases - rose - fell >= 20 as is_sparse,
        -- The scores' range, times Wilson's bound on the share of cases that could differ when none is seen to.
        nullif(if(is_binary, 1, highest - lowest), 0) * {{ wilson('0', 'draws', 'z', 1) }} as range_bound
    from {{ ref('_moments') }}
    cross join {{ ref('_levels') }}
)

{% if some_newcombe %}
-- Newcombe (1998), method 10: Wilson's limits for each arm, combined through the phi correlation.
, limits as (
    select
        *,
        {% for side in ['baseline', 'candidate'] %}
        {{ side }}_score - {{ wilson(side ~ '_score', 'cases', 'z', -1) }} as {{ side }}_below,
        {{ wilson(side ~ '_score', 'cases', 'z', 1) }} - {{ side }}_score as {{ side }}_above,
        {% endfor %}
        (baseline_sum - fell) * (cases - baseline_sum - rose) - rose::double * fell as association,
        coalesce(
            if(association > 0, greatest(association - cases / 2, 0), association)
                / nullif(sqrt(baseline_sum * (cases - baseline_sum) * candidate_sum * (cases - candidate_sum)), 0),
            0
        ) as phi
    from chosen
)
{% endif %}

{% if not only_newcombe %}
-- Slices of one size share a critical value.
, critical as (
    select draws, {{ t_critical('alpha', 'draws - 1', 'z') }} as t_critical
    from (select distinct draws, alpha, z from chosen where method = 't' and se > 0)
)
{% endif %}

select
    *,
    {% if only_newcombe or method != 'auto' %}
    false as is_widened,
    {% else %}
    coalesce(is_sparse and range_bound > t_critical * se, false) and method = 't' as is_widened,
    {% endif %}
    {% for bound, sign, candidate_margin, baseline_margin in [
        ('ci_low', '-', 'candidate_below', 'baseline_above'), ('ci_high', '+', 'candidate_above', 'baseline_below')
    ] %}
    case
        {% if some_newcombe %}
        when method = 'newcombe' then delta {{ sign }} sqrt(
            pow({{ candidate_margin }}, 2) - 2 * phi * {{ candidate_margin }} * {{ baseline_margin }} + pow({{ baseline_margin }}, 2)
        )
        {% endif %}
        {% if not only_newcombe %}
        -- A lone case is its own range, so the range bound would always exclude zero.
        when clusters = 1 or (overall and cases = 1) then null
        when all_equal or is_widened then delta {{ sign }} range_bound
        when method = 't' then delta {{ sign }} t_critical * se
        {% endif %}
        {% if method == 'bootstrap' %}
        else bootstrap_{{ bound }}
        {% endif %}
    end as {{ bound }},
    {% endfor %}
from {{ 'limits' if some_newcombe else 'chosen' }}
{% if not only_newcombe %}
left join critical using (draws)
{% endif %}
{% if method == 'bootstrap' %}
left join {{ ref('_bootstrap') }} using (comparison)
{% endif %}
