/*
help = "How often each dataset has been read, for what, and how many reads are left."
guards = ["_unknown_campaign"]

[params]
budget = { type = "int", required = false, min = 0, help = "The reads that a dataset can bear. Default: the last one logged for it." }
*/
with scored as (
    select dataset, count(distinct arm) as arms_scored from _series group by dataset
),

-- A read wears a dataset whichever campaign made it, so every campaign's reads count.
counted as (
    select
        dataset,
        count(*) as reads,
        {% for purpose in ['selection', 'confirmation', 'release', 'checkpoint'] %}
        count(*) filter (where purpose = '{{ purpose }}') as {{ purpose }}s,
        {% endfor %}
        -- n reads span n - 1 intervals.
        365.25e0 * (count(*) - 1) / nullif(max(logged) - min(logged), 0) as reads_per_year,
        max(logged) as last_read,
        arg_max(budget, entry) as logged_budget,
        list(distinct campaign order by campaign) as campaigns
    from reads
    group by dataset
)

select
    dataset,
    coalesce(arms_scored, 0) as arms_scored,
    coalesce(reads, 0) as reads,
    coalesce(selections, 0) as selections,
    reads_per_year,
    coalesce({{ budget }}::bigint, logged_budget) - coalesce(reads, 0) as remaining,
    coalesce({{ budget }}::bigint, logged_budget) as budget,
    {% for purpose in ['confirmations', 'releases', 'checkpoints'] %}
    coalesce({{ purpose }}, 0) as {{ purpose }},
    {% endfor %}
    last_read,
    coalesce(campaigns, []) as campaigns
from scored
full join counted using (dataset)
{% if campaign %}
where list_has_any(counted.campaigns, {{ campaign }})
{% endif %}
order by dataset
