/*
help = """
The checkpoints that a stretch starts from: a campaign's first, and each at which dev had gained enough for a ratio, or
may have, since its error is not known."""
materialize = true
guards = ["_undirected_campaign"]

[params]
dev_se = { type = "float", required = false, min = 0, help = "The standard error of one dev score. Default: the later checkpoint's." }
*/
with recursive scores as materialized (
    select campaign, position, gain_sign * dev_score as score, coalesce({{ dev_se }}::double, dev_se) as se
    from {{ ref('checkpoint_scores') }}
    join {{ ref('_chosen_campaigns') }} using (campaign)
),

anchors as (
    select campaign, position, score from scores where position = 1
    union all
    select campaign, min(later.position), arg_min(later.score, later.position)
    from anchors
    join scores as later using (campaign)
    where later.position > anchors.position
        and (later.se is null
            or gives_ratio(later.score - anchors.score, later.se, tolerance(greatest(abs(later.score), abs(anchors.score)))))
    group by campaign
)

select campaign, position as start from anchors
