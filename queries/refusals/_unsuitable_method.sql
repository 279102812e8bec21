/*
help = "Refuses a method that does not suit the scores."

[params]
method = { type = "choice", choices = ["auto", "newcombe", "t", "bootstrap"], default = "auto", help = "How the interval is made. auto is newcombe for binary scores without --cluster, else t." }
*/
{% if resolved.aggregate != 'mean' and method != 'auto' %}
select '--method is for means, and {{ 'a formula' if resolved.formula else resolved.aggregate_name }} has an interval of its own. Leave it out.' as refusal
{% elif resolved.over_repeats and method not in ('auto', 't') %}
select '--cluster repeat has an interval of its own, Welch''s. Leave out --method.' as refusal
{% elif cluster and method in ('newcombe', 'bootstrap') %}
select '--method ' || {{ method }} || ' treats cases as independent, so it cannot take --cluster. Use --method t.' as refusal
from (select count(*) from {{ ref('tallies', by=none) }})
{% elif method == 'newcombe' %}
select distinct '--method newcombe needs every score to be 0 or 1, and ' || metric || ' has others. Use --method t.' as refusal
from {{ ref('tallies', by=none) }}
where paired and not is_binary and comparison not in (select comparison from {{ ref('_problems', by=none) }} where not waived)
{% endif %}
