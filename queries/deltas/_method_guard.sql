/*
help = "Refuses a method that does not suit the scores."

[params]
method = { type = "choice", choices = ["auto", "newcombe", "t", "bootstrap"], default = "auto", help = "How the interval is made. auto is newcombe for binary scores without --cluster, else t." }
*/
{% if cluster and method in ('newcombe', 'bootstrap') %}
select '--method ' || {{ method }} || ' treats cases as independent, so it cannot take --cluster. Use --method t.' as refusal
{% elif method == 'newcombe' %}
select distinct '--method newcombe needs every score to be 0 or 1, and ' || metric || ' has others. Use --method t.' as refusal
from {{ ref('_sound_tallies') }}
join {{ ref('_comparisons') }} using (comparison)
where paired and not is_binary
{% else %}
select null as refusal
{% endif %}
