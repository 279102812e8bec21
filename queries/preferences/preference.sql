/*
help = """
How often the candidate's answer is preferred to the baseline's, from votes. A win, tie and loss count 1, a half and 0, and
a case's votes are averaged. `position_bias` is what being shown first adds to a win rate."""

[params]
baseline = { names = "opponent", help = "The arm to compare against. It may be a reference that has no results of its own." }
candidate = { names = "opponent", help = "The arm whose wins are counted." }
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
by = { required = false, help = "Group by this meta key, or by `slice`." }
*/
{% set votes = ref('_votes', using={'_requested': '_voted'}) %}
-- The two orders of a case weigh the same, and are one draw.
with cases as (
    select
        coalesce(label, '') as part, min(label) as label, coalesce(min(cluster), case_key::varchar) as draw,
        count(share) as votes, count(*) - count(share) as unscored, bool_and(share in (0, 0.5, 1)) as is_plain,
        favg(share) filter (where shown = 'first') as if_first, favg(share) filter (where shown = 'second') as if_second,
        round(coalesce((if_first + if_second) / 2, favg(share)), 12) as outcome,
        case
            when if_first + if_second is not null or bool_and(is_shuffled or shown = 'shuffled') then 'fair'
            when if_first is not null then 'first' when if_second is not null then 'second'
        end as side
    from {{ votes }}
    group by part, case_key
),

measures as (
    select part, draw, 'margin' as quantity, outcome - 0.5 as value from cases where outcome is not null
    union all
    select part, draw, 'bias', (if_first - if_second) / 2 from cases where if_first + if_second is not null
),

draws as (
    select part, quantity, draw, count(*) as cases, fsum(value) as total, count(*) filter (where value <> 0) as differing,
        fsum(total) over same / sum(cases) over same as mean
    from measures
    group by part, quantity, draw
    window same as (partition by part, quantity)
),

-- With one case in each draw, this cluster-robust error is the usual one of a mean.
errors as (
    select
        part, quantity, count(*) as draws, min(mean) as mean, count(*) filter (where total > 0) as rose, count(*) filter (where total < 0) as fell,
        _cluster_error(total - cases * mean, cases) as se,
        coalesce(se < 1e-12, true) as is_flat, is_flat or is_sparse(sum(cases), sum(differing)) as varies_little
    from draws
    group by part, quantity
),

estimates as materialized (
    select
        *, sign_test(rose, fell) as sign_p_value,
        if(is_flat, sign_p_value, greatest(t_test(mean, se, draws), if(varies_little, sign_p_value, null))) as p_value,
        clipped(t_interval(mean, if(is_flat, 0, se), critical, least_margin), -0.5, 0.5) as ci
    from (
        select *, if(draws > 1, (select t_critical(1 - {{ confidence }}, greatest(draws - 1, 1))), null) as critical,
            -- Where little varies, the interval is at least as wide as if nothing had.
            if(varies_little, range_bound(0.5 + abs(mean), draws, normal_critical((1 - {{ confidence }}) / 2)), null) as least_margin
        from errors
    )
),

counts as (
    select
        part, min(label) as label, count(outcome) as cases, sum(votes)::bigint as votes, sum(unscored)::bigint as dropped,
        count(*) filter (where outcome > 0.5) as wins, count(*) filter (where outcome = 0.5) as ties, count(*) filter (where outcome < 0.5) as losses,
        bool_and(is_plain) and max(votes) = 1 and count(distinct draw) = count(*) as is_counted,
        count(if_first + if_second) as both_orders, count(*) filter (where sign(if_first - 0.5) <> sign(if_second - 0.5)) as changed_with_order,
        {% for side in ['fair', 'first', 'second'] %}
        count(outcome) filter (where side = '{{ side }}') as {{ side }}_cases, favg(outcome - 0.5) filter (where side = '{{ side }}') as {{ side }}_margin,
        {% endfor %}
    from cases
    group by part
),

-- A liking for one side would pass for a liking for the arm that mostly stood there. The sides are then weighed equally.
sides as (
    select
        *, if(first_cases * second_cases > 0, first_cases + second_cases, 0) as mixed_cases,
        fair_cases + mixed_cases = 0 or fair_cases + first_cases + second_cases < cases
            or significant(sign_test(first_cases, second_cases), 0.95) as is_lopsided,
        (coalesce(fair_cases * fair_margin, 0) + coalesce(mixed_cases * (first_margin + second_margin) / 2, 0)) / nullif(fair_cases + mixed_cases, 0) as balanced_margin,
        -- No mean of values from 0 to 1 has a larger error.
        sqrt(fair_cases + if(mixed_cases > 0, mixed_cases ^ 2 * (1 / first_cases + 1 / second_cases) / 4, 0)) / 2 / nullif(fair_cases + mixed_cases, 0) as balanced_se
    from counts
),

tested as (
    select
        sides.*, margin.mean as margin, margin.se, margin.ci, margin.draws, bias.mean as position_bias, bias.ci as bias_ci, bias.p_value as bias_p_value,
        if(is_counted, margin.sign_p_value, margin.p_value) as p_value, if(is_counted or margin.is_flat, 'sign', 't') as test,
        not is_lopsided or coalesce(balanced_margin * sign(margin.mean) > normal_critical((1 - {{ confidence }}) / 2) * balanced_se, false) as survives_order
    from sides
    left join (from estimates where quantity = 'margin') as margin using (part)
    left join (from estimates where quantity = 'bias') as bias using (part)
)

select
    {{ 'label as slice,' if by else '' }}
    wins, ties, losses, 0.5 + margin as win_rate, 0.5 + ci.low as ci_low, 0.5 + ci.high as ci_high, p_value, {{ 'p_adjusted, ' if by else '' }}position_bias,
    if(significant(p_adjusted, {{ confidence }}) and (ci.low > 0 or ci.high < 0) and survives_order, better_or_worse(margin, if(direction = 'lower', -1, 1)), null) as finding,
    case
        when not is_lopsided then 'fair' when balanced_margin is not null then 'uneven'
        when first_cases = cases then 'always first' when second_cases = cases then 'always second' else 'unknown'
    end as sides,
    margin, se, test, bias_ci.low as bias_low, bias_ci.high as bias_high, bias_p_value, both_orders, changed_with_order,
    first_cases as only_first, second_cases as only_second, if(is_lopsided, 0.5 + balanced_margin, null) as balanced_rate,
    cases, votes, dropped, if(cluster_key is null, null, draws) as clusters, cluster_key as cluster, is_shuffled as shuffled,
    {{ baseline }} as baseline, {{ candidate }} as candidate, dataset, metric, {{ '' if by else 'slice, ' }}{{ confidence }} as confidence, direction
from holm(tested)
cross join (select dataset, metric, slice, cluster_key, is_shuffled, direction from {{ votes }} limit 1)
order by label
