/*
help = """
What picking the best of several equal variants gains for nothing: from --variants, --cases and --borderline, or from
each campaign's stored arms. Failure-driven edits add more, which this cannot see."""
needs_database = false
materialize = true
guards = ["_impossible_search"]

[params]
by_campaign = { type = "bool", help = "Give a row for each campaign, even when --variants and --cases describe a whole search." }
*/
{% set is_described = variants and cases and not (campaign or by_campaign) %}
with searches as (
    {% if not is_described %}
    select campaign, variants_tried, noise_sd, dev_se, observed_gain, scale, most_cases - noise.cases as cases_left_out
    from {{ ref('_chosen_campaigns') }}
    join (
        select
            campaign,
            max(gain_sign * dev_score) - arg_min(gain_sign * dev_score, subject) as observed_gain,
            sqrt(favg(pow(dev_se, 2))) as dev_se,
            max(entries.dev_cases) as most_cases
        from {{ ref('_scored_entries') }} as entries
        join {{ ref('_chosen_campaigns') }} using (campaign)
        group by campaign
    ) using (campaign)
    left join {{ ref('_campaign_noise', metric=none, dataset=none) }} as noise using (campaign)
    union all
    {% endif %}
    -- A search that is only described, by its flags.
    select
        null::varchar as campaign, null::bigint as variants_tried, null::double as noise_sd, null::double as dev_se,
        null::double as observed_gain, 'fraction' as scale, 0 as cases_left_out
    {% if not is_described %}
    where not exists (from _standing_entries where kind <> 'Read')
    {% endif %}
),

sized as (
    select
        *,
        coalesce({{ variants }}::bigint, variants_tried) as variants,
        -- Each borderline case is a coin flip, with variance one quarter.
        coalesce(sqrt({{ borderline }}::double) / 2 / {{ cases }}::double, noise_sd) as se
    from searches
),

maxima as (
    select *, expected_maximum(nullif(variants, 0)) as multiplier from sized
)

select
    campaign, variants, se, multiplier,
    multiplier * se as expected_gain,
    observed_gain,
    -- A score's own error includes the cases' difficulty, which variants share, so it overstates their noise.
    case when se is null then multiplier * dev_se end as expected_gain_at_most,
    scale,
    case
        when variants = 0 then 'No variant has been logged.'
        when se is null then 'The noise is not known: give --cases and --borderline, or log two variants with --arm '
            || 'on a metric that is a mean of independent cases, other than tokens, latency or cost.'
        when cases_left_out > 0
            then 'The noise leaves out ' || counted(cases_left_out, 'case') || ' that some arm did not score.'
    end as reason
from maxima
order by campaign
