/*
help = "The verdict: trade, improvement, regression, localized, inert, undetermined, noise or churn, with the reason."
materialize = true
*/
{% set has_repeat_floor = (resolved.averages_repeats or resolved.pools_runs) and not null_arm %}
{% set has_patterns = has_rows(ref('_metadata_sample')) and has_rows(ref('_patterns')) %}
with slices as (
    select
        dataset, metric,
        {% for way in ['better', 'worse'] %}
        listed(list(slice_name(slice) order by p_adjusted, slice) filter (where finding = '{{ way }}'), 3) as {{ way }}_on,
        {% endfor %}
        -- Only a slice that moved more than the others is named as where a change lies.
        {% for way in ['better', 'worse'] %}
        listed(list(slice_name(slice) order by p_adjusted, slice)
            filter (where differs_from_rest and finding = '{{ way }}' and (delta - rest_delta) * delta > 0), 3) as most_{{ way }}_on,
        {% endfor %}
        bool_and(differs_from_rest is not null) filter (where finding is not null) as were_set_against_rest, count(*) as slice_count
    from {{ ref('discordance') }}
    group by dataset, metric
    -- A lone slice is the overall result again.
    having count(*) > 1
),

{% if has_patterns %}
-- What `explain` found in the metadata.
patterns as (
    select
        dataset, metric,
        {% for way in ['better', 'worse'] %}
        string_agg(condition, ' or ' order by position) filter (where is_found and finding = '{{ way }}') as {{ way }}_where,
        string_agg(condition, ' or ' order by position) filter (where is_found and finding = '{{ way }}' and (delta - rest_delta) * delta > 0) as most_{{ way }}_where,
        {% endfor %}
        string_agg(condition, ' or ' order by position) filter (where is_found) as unlike_where, true as was_searched
    from {{ ref('_patterns') }}
    group by dataset, metric
),
{% endif %}

views as (
    select
        dataset, metric,
        {% for way in ['better', 'worse'] %}
        string_agg(view || ' (' || worded(change, scale) || ')', ' and ' order by view) filter (where views.finding = '{{ way }}') as {{ way }}_when,
        {% endfor %}
        bool_or(starts_with(view, 'when')) as weights_disagree
    from {{ ref('_other_views') }} as views
    join {{ ref('delta') }} using (dataset, metric)
    group by dataset, metric
),

evidence as (
    select
        dataset, metric, finding, slices.* exclude (dataset, metric), better_when, worse_when, weights_disagree,
        {% for column in ['better_where', 'worse_where', 'most_better_where', 'most_worse_where', 'unlike_where', 'was_searched'] %}
        {{ '' if has_patterns else 'null as ' }}{{ column }},
        {% endfor %}
        differing, is_binary, confidence, outputs_changed, direction, delta, ci_low, repeats_differ,
        cases - tied as movers,
        disagree(p_value, ci_low, ci_high, confidence) as test_and_interval_disagree,
        'Overall change: ' || coalesce(worded(delta, scale), 'undefined') || coalesce(
            format(', {:g}% interval {} to {}', confidence * 100, signed(ci_low, scale), signed(ci_high, scale)), ', no interval'
        ) as estimate,
        {% if null_arm %}
        floors.discordant as floor,
        binomial_tail(cases - tied, floors.discordant, cases / floors.rerun_cases) as floor_p_value
        {% elif has_repeat_floor %}
        floor, floor_p_value
        {% else %}
        null::bigint as floor, null::double as floor_p_value
        {% endif %}
    from {{ ref('delta') }} as deltas
    left join slices using (dataset, metric)
    {% if has_patterns %}
    left join patterns using (dataset, metric)
    {% endif %}
    left join views using (dataset, metric)
    left join {{ ref('_changed_outputs') }} using (dataset, metric)
    {% if null_arm %}
    join (select dataset, metric, discordant, cases as rerun_cases from {{ ref('churn_floor') }}) as floors using (dataset, metric)
    {% elif has_repeat_floor %}
    left join (select dataset, metric, floor, floor_p_value from {{ ref('_repeat_floor') }}) as floors using (dataset, metric)
    {% endif %}
),

-- The verdict is the first line that holds.
judged as (
    select *,
        -- On graded scores the tests overall and by slice already use up most of a 10% allowance for false findings.
        significant(floor_p_value * if(is_binary, 1, 5), confidence) as exceeds_floor,
        {% for way in ['better', 'worse'] %}
        if(finding = '{{ way }}', 'overall', coalesce('on ' || {{ way }}_on, 'where ' || {{ way }}_where)) as {{ way }}_place,
        concat_ws(' and ', {{ way }}_place, {{ way }}_when) as {{ way }},
        coalesce('on ' || most_{{ way }}_on, 'where ' || most_{{ way }}_where) as most_{{ way }},
        {% endfor %}
        case
            when direction is null and differing > 0 then 'undetermined'
            when (better <> '' and worse <> '') or weights_disagree then 'trade'
            when finding = 'better' or better_when is not null then 'improvement'
            when finding = 'worse' or worse_when is not null then 'regression'
            when coalesce(better_on, worse_on, unlike_where) is not null then 'localized'
            when differing = 0 then 'inert'
            when floor is null or test_and_interval_disagree or ci_low is null then 'undetermined'
            when not exceeds_floor then 'noise'
            when slice_count is null and was_searched is null then 'undetermined'
            else 'churn'
        end as verdict,
        counted(movers, 'case') || ' moved' as moved,
        {% if has_repeat_floor %}
        -- Means over repeats differ on more cases than single runs do, so the count is not set against the floor.
        {% set usual = 'they vary from run to run' if resolved.pools_runs else 'their own repeats vary' %}
        ', by no more than {{ usual }}' as within_floor, ', by more than {{ usual }}' as past_floor
        {% else %}
        concat(', not significantly more than the ', floor, ' that move when the baseline is rerun') as within_floor,
        concat(', against ', floor, ' when the baseline is rerun') as past_floor
        {% endif %}
    from evidence
)

select
    verdict,
    concat(case verdict
        when 'trade' then concat(
            'The candidate is ', coalesce('better ' || coalesce(better_place, better_when), 'ahead on the mean of all cases'),
            ' but ', coalesce('worse ' || coalesce(worse_place, worse_when), 'behind on the mean of all cases'),
            if(better_place is null, null, '. It is also better ' || better_when),
            if(worse_place is null, null, '. It is also worse ' || worse_when))
        when 'improvement' then concat('The candidate is better ', better, ', more ' || most_better || ' than elsewhere',
            if(slice_count > 1, ', and no slice is significantly worse', ''))
        when 'regression' then concat('The candidate is worse ', worse, ', more ' || most_worse || ' than elsewhere',
            if(slice_count > 1, ', and no slice is significantly better', ''))
        when 'localized' then 'The total did not move significantly, but ' || case
            when better || worse = '' then 'the cases where ' || unlike_where || ' moved unlike the rest'
            else concat('the candidate is ', if(better = '', 'worse ' || worse, 'better ' || better), case
                when coalesce(better_on, worse_on) is null or coalesce(most_better_on, most_worse_on) is not null then null
                when coalesce(most_better, most_worse) is not null then ', and more ' || coalesce(most_better, most_worse) || ' than elsewhere'
                when were_set_against_rest then ', though not significantly more so than elsewhere'
            end)
        end
        when 'inert' then 'Every case {{ 'ranked' if resolved.aggregate == 'auroc' else 'scored' }} the same on this set' || case
            when outputs_changed is null then '. It is not known whether outputs changed'
            when outputs_changed = 0 then ', and no output changed'
            else concat(', although ', counted(outputs_changed, 'output'), ' changed')
        end
        when 'noise' then moved || within_floor
        when 'churn' then concat(moved, past_floor, ', with no direction and no pattern by ', concat_ws(' or ', if(slice_count > 1, 'slice', null), if(was_searched, 'metadata', null)))
        else case
            when direction is null then concat(metric, ' ', coalesce(better_or_worse(delta, null), 'did not change overall'),
                ', and it is not known which way is better')
            when test_and_interval_disagree then moved || ', but the test and the interval disagree on whether the score did. More cases would settle it'
            when ci_low is null then moved || ', and there is no interval to judge that by'
            {% if resolved.over_repeats %}
            when floor is null then moved || ', and the arms differ by no more than their repeats could by chance. More repeats would tell'
            {% endif %}
            when floor is null then moved || ', with no clear direction. To tell whether that is noise, rerun the baseline and name the rerun with --null-arm'
            else concat(moved, past_floor, ', with no direction. To look for a pattern, group the cases with --by, or store slice labels with `evalsql ingest --into slices`')
        end
    end, if(repeats_differ and verdict in ('improvement', 'regression', 'trade', 'localized'),
        '. That holds for these repeats only: they differ as training seeds do, so other seeds may not show it', ''
    ), '. ', estimate, '.', if(direction is null, ' ' || how_to_direct(metric), '')) as reason,
    movers as discordant, floor, floor_p_value
from judged
order by dataset, metric
