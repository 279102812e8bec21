/*
help = "The standard normal on a grid fine enough for the maximum of a billion draws: each point's mass, and the share below."
materialize = true
*/
{% from 'distributions.jinja' import normal_cdf, normal_density %}
select x, {{ normal_density('x') }} / 20 as mass, {{ normal_cdf('x') }} as below
from (select range / 20e0 as x from range(-170, 221))
