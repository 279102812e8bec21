/*
help = "Every pair of a leaderboard's arms, the one with the better score first: the macro delta, with p-values adjusted for all the pairs."
materialize = true

[params]
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "The chance that all the findings, and so all the ranks, hold together." }
*/
with direction as (
    select min(gain_sign) as gain_sign from {{ ref('_board_scores') }}
),

-- Each dataset weighs the same.
averaged as (
    select
        arm, rival, favg(delta) as delta, sqrt(_sum_of_all(variance)) / count(*) as se,
        satterthwaite(variance, df) as df, bool_and(all_equal) as all_equal, sum(cases) as cases,
        _sum_of_all(differing) as differing, sum(net) as net
    from {{ ref('_board_differences') }}
    group by arm, rival
),

tested as (
    select
        *,
        if(all_equal or is_sparse(cases, differing), sign_test((differing + net) / 2, (differing - net) / 2), null) as sign_p_value,
        case
            when delta = 0 or coalesce(se, 0) = 0 then 1
            when all_equal then sign_p_value
            -- A handful of flipped cases understate the spread, so the exact test must agree.
            else greatest(t_p_value(delta / se, df), sign_p_value)
        end as p_value
    from averaged
),

ordered as (
    select
        if(delta * gain_sign < 0, rival, arm) as arm, if(delta * gain_sign < 0, tested.arm, rival) as rival,
        abs(delta) * gain_sign + 0 as delta, if(all_equal, 0, se) as se, p_value
    from tested
    cross join direction
)

select arm, rival, delta, se, p_value, p_adjusted, if(significant(p_adjusted, {{ confidence }}), 'better', null) as finding,
    {{ confidence }} as confidence
from holm(ordered)
order by arm, rival
