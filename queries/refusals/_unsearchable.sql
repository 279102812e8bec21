/*
help = "Refuses a search that cannot be made, before any work goes into it."
guards = ["_only_means"]

[params]
cluster = { required = false, of_metric = true, help = "Treat cases with the same value of this meta key, or the same `slice`, as one draw. Default: the metric's own; `none` turns that off." }
*/
{% if cluster or resolved.over_repeats %}
select distinct 'explain takes the cases as independent, and these are clustered by ' || {{ cluster if cluster else "'repeat'" }}
    || ', so it would find groups that are only chance. Test one column with `evalsql run discordance --by COLUMN` '
    || 'or, if the cases are independent, pass --cluster none.' as refusal
from {{ ref('_comparisons') }}
{% elif columns %}
select 'These arms have no column ' || quoted(wanted) || '.' as refusal, wanted as mistyped,
    (select list(distinct name) from (select unnest(json_keys(meta)) as name from {{ ref('_searched_rows') }} limit 100000)) as known
from (select unnest({{ columns }}) as wanted)
where not exists (from {{ ref('_traits') }} where is_within(name, wanted))
union all
select distinct quoted(name) || ' differs between the arms or their repeats, or one of them lacks it, so it does not describe a case. Take it out of --columns.', null, null
from {{ ref('_traits') }}
where differs and list_contains({{ columns }}, name)
{% endif %}
