/*
help = """
The movement of each set up to each checkpoint, as logged: from the last one that gave a ratio (`is_step`) and from the
campaign's first. The latest is measured from every anchor. Where both checkpoints' arms are stored, it is also a list of
comparisons."""
materialize = true
guards = ["_undirected_campaign"]

[params]
dev_se = { type = "float", required = false, min = 0, help = "The standard error of one dev score. Default: the later checkpoint's." }
holdout_se = { type = "float", required = false, min = 0, help = "The standard error of one holdout score, for checkpoints that give none." }
checkpoint = { type = "int", required = false, min = 1, help = "Only the checkpoint with this number. An unknown dev error is then a `reason`, not a refusal." }
*/
with recursive dev_scores as materialized (
    select campaign, position, gain_sign * dev_score as score, coalesce({{ dev_se }}::double, dev_se) as se
    from {{ ref('checkpoint_scores') }}
    join {{ ref('_chosen_campaigns') }} using (campaign)
),

-- A stretch starts from a campaign's first checkpoint, and from each at which dev had gained enough for a ratio, or may
-- have, since its error is not known.
anchors as (
    select campaign, position, score from dev_scores where position = 1
    union all
    select campaign, min(later.position), arg_min(later.score, later.position)
    from anchors
    join dev_scores as later using (campaign)
    where later.position > anchors.position
        and (later.se is null or gives_ratio(later.score - anchors.score, later.se, _tolerance_of(later.score, anchors.score)))
    group by campaign
),

scores as (
    {% for side, given_se in [('dev', dev_se), ('holdout', holdout_se)] %}
    select
        campaign, position, checkpoint_id, arm, metric, '{{ side }}' as side, {{ side }}_dataset as dataset,
        {{ side }}_score as score,
        coalesce({{ 'if(dev_se_is_derived, null, dev_se)' if side == 'dev' else 'holdout_se' }}, {{ given_se }}::double, {{ side }}_se) as se,
        (arm, {{ side }}_dataset, metric) in (select (arm, dataset, metric) from {{ ref('_metrics', metric=none, dataset=none) }}) as is_stored
    from {{ ref('checkpoint_scores') }}
    join {{ ref('_chosen_campaigns') }} using (campaign)
    {{ '' if loop.last else 'union all' }}
    {% endfor %}
),

ends as (
    select *, start = max(start) over (partition by campaign, position) as is_step
    from (select *, position = max(position) over (partition by campaign) as is_latest from scores)
    join (select campaign, position as start from anchors) using (campaign)
    where start < position and checkpoint_id = coalesce({{ checkpoint }}::bigint, checkpoint_id)
    qualify is_step or start = 1{{ '' if checkpoint else ' or is_latest' }}
)

select
    ends.campaign, ends.checkpoint_id, ends.start, starts.checkpoint_id as since, is_step, is_latest,
    ends.side, ends.dataset, ends.metric,
    starts.arm as baseline, if(starts.is_stored and ends.is_stored, ends.arm, null) as candidate, true as must_be_sound,
    starts.score as start_score, ends.score as end_score,
    _tolerance_of(starts.score, ends.score) as tolerance,
    sqrt(pow(starts.se, 2) + pow(ends.se, 2)) as independent_se
from ends
join scores as starts on (starts.campaign, starts.side, starts.position) = (ends.campaign, ends.side, ends.start)
