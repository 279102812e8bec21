/*
help = "The mean difference and its standard error, for each comparison and, if asked, for each of its slices."

[params]
_slices = { type = "bool" }
*/
{% from 'magnitudes.jinja' import cannot_square %}
{% from 'statistics.jinja' import standard_error, tolerance %}
with tallies as (
    select * replace (if(overall, null, part) as part)
    from {{ ref('_sound_tallies') }}
    cross join (select unnest({{ '[true, false]' if _slices else '[true]' }}) as overall)
    where paired
),

sums as (
    select
        comparison, overall, part,
        sum(cases)::bigint as cases,
        sum(rose)::bigint as rose,
        sum(fell)::bigint as fell,
        fsum(baseline_sum) as baseline_sum,
        fsum(candidate_sum) as candidate_sum,
        fsum(delta_sum) as delta_sum,
        fsum(delta_squares) as delta_squares,
        max(delta_max) - min(delta_min) as spread,
        -- A slice is judged by the scale of the whole comparison.
        bool_and(bool_and(is_binary)) over whole as is_binary,
        min(min(least(baseline_min, candidate_min))) over whole as lowest,
        max(max(greatest(baseline_max, candidate_max))) over whole as highest,
        spread <= {{ tolerance('max(greatest(-baseline_min, -candidate_min, baseline_max, candidate_max))') }} as all_equal
    from tallies
    group by comparison, overall, part
    window whole as (partition by comparison)
)

{% if cluster %}
, cluster_sums as (
    select comparison, overall, part, sum(cases) as cluster_cases, fsum(delta_sum) as cluster_sum
    from tallies
    -- A slice cannot be its own cluster: it would be a sample of one.
    where overall or {{ cluster }} <> coalesce({{ by }}, 'slice')
    group by comparison, overall, part, cluster
),

clustered as (
    select
        sums.comparison, sums.overall, sums.part,
        count(*) as clusters,
        -- The cluster-robust (CR1) standard error.
        sqrt(fsum(pow(cluster_sum - cluster_cases * delta_sum / cases, 2)) * clusters / nullif(clusters - 1, 0))
            / min(cases) as clustered_se
    from sums
    join cluster_sums
        on cluster_sums.comparison = sums.comparison and cluster_sums.overall = sums.overall
        and cluster_sums.part is not distinct from sums.part
    group by sums.comparison, sums.overall, sums.part
)
{% endif %}

select
    sums.*,
    baseline_sum / cases as baseline_score,
    candidate_sum / cases as candidate_score,
    delta_sum / cases as delta,
    {{ 'clusters' if cluster else 'null::bigint as clusters' }},
    -- The number of independent observations.
    coalesce(clusters, cases) as draws,
    case
        when draws = 1 then null
        when all_equal then 0
        when {{ cannot_square('spread') }} then null
        {% if cluster %}
        when clusters is not null then if(clustered_se > {{ tolerance('spread / cases') }}, clustered_se, null)
        {% endif %}
        else {{ standard_error('cases', 'delta_sum', 'delta_squares', 'spread') }}
    end as se
from sums
{% if cluster %}
left join clustered
    on clustered.comparison = sums.comparison and clustered.overall = sums.overall
    and clustered.part is not distinct from sums.part
{% endif %}
