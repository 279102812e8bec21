/*
help = "Losses that are plain although the test of the whole does not show them: a slice's, and the whole's own."

[params]
by = { required = false, joined_by = ",", help = "Group by this column instead of by slice: a meta key, a dotted path, `expected`, or several with commas. A list gives a group for each element, and numbers are cut into ranges." }
*/
with wholes as (
    select *, coalesce(span, seen_high - seen_low) as score_range, -gain_sign * delta as loss
    from {{ ref('_overview_rows') }}
    left join (
        select comparison, count(distinct slice) as slices,
            max(greatest(baseline_max, candidate_max)) as seen_high, min(least(baseline_min, candidate_min)) as seen_low
        from {{ ref('tallies', by=none) }}
        where paired
        group by comparison
    ) using (comparison)
),

parts as (
    {% for tallies in [ref('tallies', by=none)] + ([ref('tallies')] if by else []) %}
    {{ '' if loop.first else 'union' }}
    select comparison, slice_name(label) as name, sum(cases) as cases, sum(delta_sum) / sum(cases) as delta, sum(improved) as improved, sum(worsened) as worsened
    from {{ tallies }}
    where paired
    group by comparison, label
    {% endfor %}
),

falls as (
    select
        comparison, parts.name || ' (' || worded(parts.delta, scale) || ')' as name, gain_sign * parts.delta as gain,
        _has_collapsed(parts.improved, parts.worsened, -gain, score_range) as has_collapsed,
        sign_test(parts.improved, parts.worsened) * siblings < 0.01 as stands_out
    from (select *, count(*) over (partition by comparison) as siblings from parts) as parts join wholes using (comparison)
    where parts.cases < wholes.cases and parts.worsened >= 5 and parts.worsened > parts.improved and gain < 0
),

named as (
    select comparison, listed(list(name order by gain, name) filter (where has_collapsed)) as collapsed,
        listed(list(name order by gain, name) filter (where stands_out)) as fallen_slices
    from falls
    group by comparison
)

select
    comparison, score_range, slices, collapsed, fallen_slices,
    case
        when loss > 0 and loss >= span / 2 then 'it lost half the range or more, on too few cases to be significant'
        -- With no ends to the scale, one extreme score widens the interval as much as it moves the mean. A ratio needs scores of one sign.
        when span is null and aggregate in ('mean', 'macro') and seen_low * seen_high >= 0 and baseline_score <> 0 and loss >= abs(baseline_score) / 2 and (
            loss >= 9 * abs(baseline_score) or (worsened = cases and cases > 2) or (worsened > improved and sign_test(improved, worsened) < 0.001)
        ) then format('it went from {:.4g} to {:.4g}, and the scores are too few or too spread for that to be significant', baseline_score, candidate_score)
        when usual_loss >= score_range / 20 then 'it is worse than a usual run by ' || ltrim(worded(usual_loss, scale), '+')
            || ', and the baseline''s runs lie too far apart for that to be significant. Use one run that you trust as the baseline'
    end as plunge
from wholes left join named using (comparison) left join {{ ref('_masked_losses') }} using (comparison)
