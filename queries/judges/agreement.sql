/*
help = """
How well a judge's passes and fails agree with people's labels, for each arm and dataset. `sensitivity` is the share of
people's 1s that the judge gave a 1, and `specificity` the same for 0s."""

[params]
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
*/
with counts as (
    select
        arm, dataset,
        count(*) filter (where judge = 1 and human > 0.5) as both_pass, count(*) filter (where judge = 1 and human < 0.5) as only_judge,
        count(*) filter (where judge = 0 and human > 0.5) as only_human, count(*) filter (where judge = 0 and human < 0.5) as neither,
        both_pass + only_judge + only_human + neither as labelled,
        count(*) filter (where human is null) as blank, count(*) filter (where human = 0.5 and judge is not null) as split,
        count(*) filter (where human is not null and judge is null) as dropped, sum(other_repeats)::bigint as other_repeats
    from {{ ref('_labels', baseline=none, candidate=none) }}
    group by arm, dataset
),

-- The jackknife: leaving out any case of a cell gives the same kappa.
left_out as (
    select arm, dataset, labelled, unnest([both_pass, only_judge, only_human, neither]) as copies, unnest([
        kappa(both_pass - 1, only_judge, only_human, neither), kappa(both_pass, only_judge - 1, only_human, neither),
        kappa(both_pass, only_judge, only_human - 1, neither), kappa(both_pass, only_judge, only_human, neither - 1)
    ]) as without
    from counts
),

errors as (
    select arm, dataset,
        if(count(without) = count(*), sqrt((labelled - 1) / labelled * sum(copies * (without - centre) ^ 2)), null) as kappa_se
    from (select *, sum(copies * without) over (partition by arm, dataset) / labelled as centre from left_out where copies > 0)
    group by arm, dataset, labelled
),

rates as (
    select
        *, normal_critical((1 - {{ confidence }}) / 2) as z,
        both_pass + only_human as passes, neither + only_judge as fails,
        both_pass / nullif(passes, 0) as sensitivity, neither / nullif(fails, 0) as specificity,
        (both_pass + neither) / nullif(labelled, 0) as accuracy, kappa(both_pass, only_judge, only_human, neither) as kappa,
        clipped(case
            -- With no disagreement the jackknife has no spread, so the limit is the kappa of Wilson's lowest accuracy.
            when kappa = 1 then {low: 1 - range_bound(1, labelled, z) / (2 * passes * fails / labelled ^ 2), high: 1}
            when kappa_se > 1e-12 then t_interval(kappa, kappa_se, (select t_critical(1 - {{ confidence }}, labelled - 1)))
        end, -1, 1) as kappa_ci
    from counts
    left join errors using (arm, dataset)
)

select
    arm, dataset, labelled,
    {% for rate, among in [('sensitivity', 'passes'), ('specificity', 'fails'), ('accuracy', 'labelled')] %}
    {{ rate }}, if({{ among }} > 0, greatest(0, wilson({{ rate }}, {{ among }}, z, -1)), null) as {{ rate }}_low,
    if({{ among }} > 0, least(1, wilson({{ rate }}, {{ among }}, z, 1)), null) as {{ rate }}_high,
    {% endfor %}
    kappa, kappa_ci.low as kappa_low, kappa_ci.high as kappa_high, both_pass, only_judge, only_human, neither,
    blank, split, dropped, other_repeats,
    case
        when labelled = 0 then 'No case has both a label and a score.'
        when passes = 0 or fails = 0 then 'Every label is the same, so the judge has not been tried on the other kind.'
        when kappa_ci is null then 'Too few of the labels or of the judge''s scores differ to give kappa an interval.'
    end as reason,
    judge, human, {{ pass_at }}::double as pass_at, {{ confidence }} as confidence
from rates
join {{ ref('_labelled_arms', baseline=none, candidate=none) }} using (arm, dataset)
order by arm, dataset
