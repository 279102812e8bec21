/*
help = """
The measures that are ranked: the baseline's and those of the sweep's arms. Each is paired with the `is_reference` one,
which is the baseline or, without one, an arm that has the cases most others have."""
materialize = true
guards = ["_sweep_guard"]
*/
with entrants as (
    select
        measures.*,
        arm is not distinct from {{ baseline }} as is_baseline,
        arm in (from {{ ref('_sweep_members') }}) as is_member,
        -- Files read in place have no fingerprint, and are told apart by their size alone.
        count(*) over (partition by fingerprint, row_count) as arms_alike
    from {{ ref('_measures') }} as measures
    join {{ ref('_sweep_choices') }} using (dataset, metric)
    where chosen and (is_baseline or is_member)
)

select
    entrants.*,
    row_number() over (order by is_baseline desc, arms_alike desc, arm) = 1 as is_reference,
    sweep, cost_per_1k, latency_ms, coalesce(config, '{}') as config, run_id
from entrants
left join _shown_arms using (arm)
