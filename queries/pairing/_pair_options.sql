/*
help = "As a guard, lends a query the options of `delta` that do not bear on it, so that one set of flags serves them all."
*/
{% if false %}{{ ref('delta') }}{% endif %}
select null as refusal
