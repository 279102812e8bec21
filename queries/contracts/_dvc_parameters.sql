/*
help = "The parameters in a DVC diff, and the --control that names each: by its name, as FILE:NAME, or by a group that holds it."
materialize = true

[params]
params_diff = { type = "json", required = false, help = "The output of `dvc params diff --json`." }
control = { type = "list", default = [], help = "The parameters in --params-diff that change what the metric means." }
*/
with parameters as (
    select
        file.key as file,
        parameter.key as name,
        parameter.value ->> 'old' as old,
        parameter.value ->> 'new' as new,
        coalesce(json_exists(parameter.value, 'old') and json_exists(parameter.value, 'new'), false) as well_formed
    from json_each({{ params_diff }}) as file, json_each(file.value) as parameter
),

listed as (
    select *, list_filter(
        {{ control }}::varchar[],
        lambda named: starts_with(name || '.', named || '.') or starts_with(file || ':' || name || '.', named || '.')
    ) as controls
    from parameters
)

select * from listed

union all by name

-- A control that the diff does not mention has a row too, with no name.
select distinct named as absent
from unnest({{ control }}::varchar[]) as given (named)
where named not in (select unnest(controls) from listed)
