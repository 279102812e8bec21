/*
help = "Refuses a surface of an aggregate other than the mean: its F test splits each score into an arm's part and a case's."

[params]
allow_untested = { type = "bool", help = "Where the aggregate is not the mean, give `undetermined` instead of refusing." }
*/
{% if resolved.aggregate != 'mean' and not allow_untested %}
select refusal from {{ ref('_only_means', using={'_requested': '_entrants'}) }}
{% endif %}
