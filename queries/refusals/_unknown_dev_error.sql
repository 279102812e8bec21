/*
help = "Refuses checkpoints with no dev error, and reports those whose arms have changed since."
*/
{% if not checkpoint %}
with faults as (
    select campaign, checkpoint_id, band is null as lacks_error
    from {{ ref('transfer') }}
    where band is null or (campaign, checkpoint_id) in (
        select (campaign, checkpoint_id) from {{ ref('_stretch_deltas') }} where stale and not cumulative
    )
)

select
    case when lacks_error then format(
        'Campaign {} has no dev_se at checkpoint {}, so a real dev gain cannot be told from noise. Pass --dev-se, '
            || 'or add it with `evalsql log checkpoint --corrects NUMBER --dev-se SE`.',
        quoted(campaign), listed(list(checkpoint_id order by checkpoint_id))
    ) end as refusal,
    format(
        'In campaign {}, the stored arms no longer give the scores logged up to checkpoint {}. The logged ones are used.',
        quoted(campaign), listed(list(checkpoint_id order by checkpoint_id))
    ) as note
from faults
group by campaign, lacks_error

union all

select null, 'A transfer ratio needs two checkpoints in one campaign. Add one with `evalsql log checkpoint`.'
where not exists (from {{ ref('transfer') }})
order by all
{% endif %}
