/*
help = """
The compared rows, less the cases whose latest note has a status that the policy ignores. Those of --null-arm are not
among them, so whoever hands this in hands in the plain `churn_floor` too."""

[params]
ignore = { type = "list", required = false, help = "Discount the cases whose latest note has one of these statuses, such as known." }
*/
select repeats.* from {{ ref('_repeats') }} as repeats
{% if ignore %}
anti join {{ ref('_discounted') }} as discounted using (series_key, case_id)
{% endif %}
