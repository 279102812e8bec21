/*
help = """
Every pair's paired difference in a mean or a macro average, without joining any two arms' cases. Each arm's deviations
from its own mean are a vector, and the distance between two vectors gives the spread of the pair's differences."""
*/
with entries as (
    select series_key, arm, dataset, dataset_key, arms from {{ ref('_board_arms') }}
),

-- All arms are scored on the same cases, so none can climb by failing on the hard ones.
seen as (
    select dataset_key, case_key, any_value(stratum) as stratum, any_value(cluster) as cluster, count(case_score) as scored,
        bool_or(has_gap) as has_gap, count(*) over (partition by dataset_key) as all_cases
    from {{ ref('_board_cases') }}
    group by dataset_key, case_key
),

kept as materialized (
    select
        dataset, dataset_key, case_key, all_cases, has_gap or scored < arms as has_gap,
        (dense_rank() over (order by dataset_key, stratum))::integer as part,
        (dense_rank() over (order by dataset_key, stratum, {{ 'cluster' if cluster else 'case_key' }}))::integer as draw
    from seen
    join (select distinct dataset, dataset_key, arms from entries) using (dataset_key)
    where {{ 'true' if missing == 'zero' else 'scored = arms' }}
),

parts as (
    select part, dataset, all_cases, count(*) as cases, count(distinct draw) as draws, count(*) filter (where has_gap) as gaps
    from kept
    group by all
),

scores as not materialized (
    {% if missing == 'zero' %}
    select series_key, part, kept.draw, coalesce(case_score, 0) as score
    from kept join entries using (dataset_key) left join {{ ref('_board_cases') }} using (series_key, case_key)
    {% else %}
    select series_key, part, kept.draw, case_score as score
    from {{ ref('_board_cases') }} join kept using (dataset_key, case_key)
    {% endif %}
),

means as materialized (
    select series_key, part, favg(score) as mean, max(abs(score)) as size, bool_and(score in (0, 1)) as is_binary
    from scores
    group by all
),

deviations as (
    select series_key, part, draw, {{ 'fsum(score - mean)' if cluster else 'score - mean' }} as deviation
    from scores
    join means using (series_key, part)
    {{ 'group by all' if cluster else '' }}
),

-- Short vectors keep the join's memory small, however many cases there are.
vectors as materialized (
    select arm, part, block, deviations
    from (select series_key, part, draw // 256 as block, list(deviation order by draw) as deviations from deviations group by all)
    join entries using (series_key)
),

distances as (
    select own.arm, rivals.arm as rival, part, fsum(list_distance(own.deviations, rivals.deviations) ^ 2) as squares
    from vectors as own
    join vectors as rivals using (part, block)
    where own.arm < rivals.arm
    group by all
),

named as (
    select * from means join entries using (series_key)
),

differences as (
    select
        parts.*, distances.arm, rival, own.mean as score, rivals.mean as rival_score,
        tolerance(greatest(own.size, rivals.size)) as tie,
        if(abs(score - rival_score) <= tie / cases, 0, score - rival_score) as delta,
        sqrt(squares / cases) <= tie as all_equal,
        -- Beside other datasets, a few cases that all moved alike would pass for certainty. Their spread is taken about zero.
        case when draws = 1 then null when all_equal then delta ^ 2 / draws else squares * draws / (draws - 1) / cases ^ 2 end as variance,
        case
            when all_equal then if(delta = 0, 0, draws)
            when own.is_binary and rivals.is_binary and draws = cases then round(squares + cases * delta ^ 2)
        end as differing,
        if(all_equal, sign(delta) * draws, round(delta * cases)) as net
    from distances
    join parts using (part)
    join named as own using (arm, part)
    join named as rivals on rivals.arm = rival and rivals.part = distances.part
)

select
    dataset, arm, rival, favg(score) as score, favg(rival_score) as rival_score, favg(delta) as delta,
    _sum_of_all(variance) / count(*) ^ 2 as variance, satterthwaite(variance, draws - 1) as df,
    bool_and(all_equal) as all_equal, _sum_of_all(differing) as differing, sum(net) as net,
    sum(cases)::bigint as cases, (min(all_cases) - sum(cases))::bigint as dropped,
    {{ 'sum(gaps)' if missing == 'zero' else '0' }}::bigint as zeroed
from differences
group by dataset, arm, rival
