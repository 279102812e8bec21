/*
help = "What a comparison could not check, why, and what would enable each check."
materialize = true
guards = ["_own_rerun"]
*/
with scores as (
    select bool_and(is_binary) as is_binary, count(label) = 0 or (count(label) = count(*) and min(label) = max(label)) as one_slice
    from {{ ref('tallies') }}
    where paired
),

costs as (
    select
        bool_or(is_listed) as has_costs,
        listed(list(quoted(slice_name(slice)) order by slice) filter (where cost is null)) as unpriced
    from {{ ref('_slice_costs') }}
),

-- Only an ingest records sources. Files that are read in place see a database only if it is named.
origin as (select count(*) = 0 as in_place from sources),

-- Each check, whether it was left out, why, and what would enable it.
checks as (
    select unnest([
        if({{ null_arm }} is null{{ ' and not exists (from %s)' % ref('_repeat_floor', threshold=none) if (resolved.averages_repeats or resolved.pools_runs) and not null_arm else '' }},
            ['noise floor', 'no rerun of the baseline was named', '--null-arm RERUN'], null),
        if(one_slice and {{ slice }} is null and {{ by }} is null,
            ['slices', 'the cases are all in one slice', if(in_place, '--map slice=COLUMN', 'evalsql ingest LABELS.csv --into slices')], null),
        {% if has_rows(ref('_metadata_sample')) %}
        (select ['what the cases have in common'] || obstacle from {{ ref('_explainable') }} where obstacle is not null),
        {% endif %}
        case when direction is null then ['cost', 'which way is better is not known', '--direction higher|lower']
        {% if resolved.over_repeats %}
        when true then ['cost', 'costs are weighed over cases, not over repeats', '--cluster none']
        {% elif resolved.aggregate != 'mean' %}
        when true then ['cost', 'costs can only weigh a mean', '{{ '--metric NAME, for a metric that is one' if resolved.formula else '--aggregate mean' }}']
        {% endif %}
        {% if not (costs or default_cost) %}
        -- Costs that were asked for must work or be refused; stored ones that fall short are only reported.
        when unpriced is null then null
        when has_costs then ['cost', 'no cost is stored for ' || unpriced, '--default-cost N']
        when in_place then ['cost', 'no slice costs were given, and files use stored ones only with --db', '--costs COSTS.csv']
        else ['cost', 'no slice costs are stored', 'evalsql ingest COSTS.csv --into slice_costs']
        {% endif %}
        end,
        case
            when is_expense(metric) then null
            when not has_outputs then ['changed answers', 'outputs are not stored for both arms', '--map output=COLUMN']
            when repeated or not is_binary
                then ['changed answers', if(repeated, 'cases have several repeats', 'the scores are graded'), 'evalsql run review_queue']
        end,
        if(not has_inputs or {{ match }} = 'id',
            ['same questions', 'cases were matched by id alone', if(has_inputs, '--match input', '--map input=COLUMN')], null),
        if(has_contracts or is_expense(metric), null, ['metric contract', 'nothing records that both arms were scored the same way', '--contract KEY=VALUE'])
    ]) as left_out
    from {{ ref('_comparisons') }}, scores, costs, origin
)

select left_out[1] as "check", left_out[2] as reason, left_out[3] as command from checks where left_out is not null
