/*
help = """
The arms that are ranked, as a list of comparisons. Each is paired with the `is_reference` one, which is the baseline
or, without one, an arm that has the cases most others have."""
materialize = true
guards = ["_nothing_to_rank"]
refusals = ["_unfit_entrants"]

[params]
missing = { type = "choice", choices = ["refuse", "drop", "zero"], default = "refuse", help = "What to do with a case that is absent from one arm, or unscored." }
*/
with entrants as (
    select
        series_key, arm, dataset, metric, has_inputs, usage,
        arm is not distinct from {{ baseline }} as is_baseline,
        arm in (from {{ ref('_sweep_members') }}) as is_member,
        -- Files read in place have no fingerprint, and are told apart by their size alone.
        count(*) over (partition by fingerprint, row_count) as arms_alike
    from {{ ref('_metrics') }}
    join {{ ref('_sweep_choices') }} using (dataset, metric)
    where chosen and (is_baseline or is_member)
)

select
    entrants.*,
    first(arm) over (order by is_baseline desc, arms_alike desc, arm) as baseline,
    nullif(arm, baseline) as candidate,
    true as must_be_sound,
    candidate is null as is_reference,
    sweep, cost_per_1k, latency_ms, coalesce(config, '{}') as config, run_id
from entrants
left join _shown_arms using (arm)
