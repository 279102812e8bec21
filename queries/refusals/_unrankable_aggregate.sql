/*
help = "Refuses a leaderboard on a quantile, or on more pairs of cases than an aggregate other than a mean can be worked out for."
*/
{% if resolved.aggregate == 'quantile' %}
select 'The aggregate is {{ resolved.aggregate_name }}. A quantile has no p-value to adjust for the number of pairs, so a leaderboard cannot rank by it. '
    || '`evalsql compare` follows it for one pair. To rank by the mean, which is another number, pass --aggregate mean.' as refusal
{% elif resolved.aggregate not in ('mean', 'macro') or resolved.over_repeats %}
select format('This metric is not a mean over cases, so each pair of arms is compared case by case. That is {:,} comparisons of a case, '
    || 'and the limit is 20,000,000. Choose fewer arms with --arms.', sum(row_count * (arms - 1) // 2)::bigint) as refusal
from {{ ref('_board_arms') }}
having sum(row_count * (arms - 1) // 2) > 2e7
{% endif %}
