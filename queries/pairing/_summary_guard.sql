/*
help = "Refuses the best or worst of unequal numbers of repeats, and a slice that the chosen arms lack."
*/
{% from 'words.jinja' import quoted %}
select format(
    'Cases of {} ({} on {}) have from {} to {} scored repeats. --reduce {} needs the same number for every case; use --reduce mean.',
    {{ quoted('arm') }}, metric, dataset, fewest_repeats, most_repeats, {{ reduce }}
) as refusal
from {{ ref('_score_tallies') }}
join {{ ref('_arm_measures') }} using (measure_key)
where fewest_repeats <> most_repeats and {{ reduce }} in ('max', 'min')

union all

select 'The chosen results have no slice ' || {{ quoted(slice) }} || '. Leave out --arm, --dataset or --metric to find it.'
where not exists (from {{ ref('_score_tallies') }})
