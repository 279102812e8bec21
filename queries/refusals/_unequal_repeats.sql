/*
help = "Refuses the best or worst of unequal numbers of repeats, and a slice that the chosen arms lack."
*/
{% if reduce in ('max', 'min', 'at_least_{K}') %}
select format(
    'Cases of {} ({} on {}) have from {} to {} scored repeats. --reduce {} needs the same number for every case; use --reduce mean.',
    quoted(arm), metric, dataset, fewest_repeats, most_repeats, {{ reduce }}
) as refusal
from {{ ref('summary') }}
where fewest_repeats <> most_repeats
{{ 'union all' if slice else '' }}
{% endif %}
{% if slice %}
select 'The chosen results have no slice ' || quoted({{ slice }}) || '. Leave out --arm, --dataset or --metric to find it.' as refusal
where not exists (from {{ ref('summary') }})
{% endif %}
