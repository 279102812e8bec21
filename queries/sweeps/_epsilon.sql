/*
help = """
The Greenhouse-Geisser epsilon: the share of the arms' degrees of freedom that is left when arms are correlated.
It is trace(S)^2 / ((arms - 1) trace(S^2)), where S holds the products of the arms' residuals."""
materialize = true
*/
with cells as (
    select measure_key::varchar as measure_key, case_key::varchar as case_key, coalesce(score, 0) as score
    from (select measure_key from {{ ref('_grids') }})
    cross join (select distinct case_key from {{ ref('_grid_sample') }})
    left join {{ ref('_grid_sample') }} using (measure_key, case_key)
),

arm_means as (select measure_key, favg(score) as arm_mean from cells group by measure_key),

case_means as (select case_key, favg(score) as case_mean from cells group by case_key),

sizes as (
    select count(*) as arms, favg(arm_mean) as grand_mean, arms <= (select count(*) from case_means) as by_arm from arm_means
),

vectors as (
    -- Products of the cases' residuals have the same traces, so whichever are fewer are multiplied.
    select
        if(by_arm, measure_key, case_key) as vector,
        list(score - arm_mean - case_mean + grand_mean order by if(by_arm, case_key, measure_key)) as residuals
    from cells
    join arm_means using (measure_key)
    join case_means using (case_key)
    cross join sizes
    group by vector
),

products as (
    select one.vector = other.vector as on_diagonal, list_dot_product(one.residuals, other.residuals) as product
    from vectors as one
    cross join vectors as other
)

select
    pow(fsum(product) filter (where on_diagonal), 2) / nullif(fsum(product * product) * ((select arms from sizes) - 1), 0) as epsilon
from products
