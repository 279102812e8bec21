/*
help = "The error rate of every test, and the normal quantiles for the confidence and the power."
materialize = true

[params]
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
power = { type = "float", default = 0.8, min = 0.5, max = 0.999999, help = "The chance of detecting a delta as large as `mde`." }
*/
{% from 'distributions.jinja' import normal_critical %}
select {{ confidence }} as confidence, 1 - {{ confidence }} as alpha, quantiles[1] as z, quantiles[2] as z_power
from (
    select list_transform([(1 - {{ confidence }}) / 2, 1 - {{ power }}], lambda tail: {{ normal_critical('tail') }}) as quantiles
)
