/*
help = "Refuses a file that is no DVC diff, and a mistyped control."
*/
{% if params_diff %}
with suspects as (
    select named, list(name) as known
    from (select absent as named from {{ ref('_dvc_parameters') }} where absent is not null)
    cross join (from {{ ref('_dvc_parameters') }} where absent is null)
    group by named
    -- Only `--all` lists unchanged parameters, and then nothing may be absent.
    having bool_or(old is not distinct from new) or bool_or(controls = [] and (
        damerau_levenshtein(lower(translate(named, '_-', '..')), lower(translate(name, '_-', '..'))) <= least(2, length(named) // 4)
        or ends_with(name, '.' || named)
    ))
)

select
    'The file given to --params-diff is not the output of `dvc params diff --json`.' as refusal,
    null as note, null as mistyped, null as known
where json_type({{ params_diff }}) <> 'OBJECT' or exists (from {{ ref('_dvc_parameters') }} where not well_formed)

union all

select
    'The diff has no parameter ' || quoted(named) || '. If that is its name, write the diff with `dvc params diff --all --json`.',
    null, named, known
from suspects

union all

select null, 'No --control is named, so no parameter in --params-diff counts against the comparison.', null, null
where len({{ control }}::varchar[]) = 0
{% else %}
select '--control names parameters in a DVC diff. Add --params-diff FILE, or declare the control in the contract.' as refusal
where len({{ control }}::varchar[]) > 0
{% endif %}
