/*
help = """
The arms that are ranked, as a list of comparisons. Each is paired with the `is_reference` one, which is the baseline
or, without one, an arm that has the cases most others have. All but the baseline are one `grid` of so many `arms`."""
materialize = true
refusals = ["_unfit_sweep"]

[params]
missing = { type = "choice", choices = ["refuse", "drop", "zero"], default = "refuse", help = "What to do with a case that is absent from one arm, or unscored." }
*/
with entrants as (
    select
        series_key, arm, dataset, metric, has_inputs, usage, is_member,
        arm is not distinct from {{ baseline }} as is_baseline,
        -- On Spark there is no fingerprint, and arms are told apart by their size alone.
        count(*) over (partition by fingerprint, row_count) as arms_alike
    from {{ ref('_sweep_arms') }}
    where chosen
)

select
    entrants.*,
    first(arm) over (order by is_baseline desc, arms_alike desc, arm) as baseline,
    nullif(arm, baseline) as candidate,
    true as must_be_sound,
    candidate is null as is_reference,
    if(is_baseline, null, 1) as grid,
    count(*) filter (where not is_baseline) over () as arms,
    sweep, cost_per_1k, latency_ms, coalesce(config, '{}') as config, run_id
from entrants
left join _shown_arms using (arm)
