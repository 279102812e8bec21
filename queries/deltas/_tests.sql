/*
help = """
The p-value of each mean difference, with Holm's adjustment: across the slices of a comparison, and across comparisons.
`shift` is the sign of the delta that the test speaks for."""
*/
{% from 'distributions.jinja' import sign_test, t_p_value %}
{% set only_sign = hints('_tally_hints').all_binary and method != 't' and not cluster %}
with chosen as (
    select
        *,
        case
            when all_equal then 'sign'
            when clusters is not null then 't'
            -- t raises too many false alarms on small slices.
            when not overall and (is_binary or cases < 30) then 'sign'
            when is_binary and {{ method }} <> 't' then 'sign'
            else 't'
        end as test,
        -- Clusters that all moved alike count once each.
        least(rose, draws) as rises,
        least(fell, draws) as falls
    from {{ ref('_intervals') }}
),

tested as (
    select
        *,
        {% if only_sign %}
        {{ sign_test('rises', 'falls') }} as p_value,
        {% else %}
        if(test = 'sign', {{ sign_test('rises', 'falls') }}, {{ t_p_value('delta / se', 'draws - 1') }}) as p_value,
        {% endif %}
        sign(if(test = 'sign', rose - fell, delta)) as shift,
        if(overall, 0, comparison) as family
    from chosen
),

ranked as (
    select *, count(p_value) over (partition by family order by p_value desc) as tests_left
    from tested
)

select
    *,
    if(p_value is null, null, least(1, max(tests_left * p_value) over (partition by family order by p_value))) as p_adjusted
from ranked
