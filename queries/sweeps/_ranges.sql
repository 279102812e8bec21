/*
help = "Each knob's searched values, and the same in a few words."
*/
{% from 'words.jinja' import listed %}
with distinct_values as (
    select knob, value, min(typed) as typed, min(number) as number from {{ ref('_settings') }} group by knob, value
)

select
    knob,
    count(*) as choices,
    if(
        count(number) = count(*) and count(*) > 1,
        arg_min(value, number) || ' to ' || arg_max(value, number),
        {{ listed('left(value, 40)', 'number, value', 4) | replace("', '", "'/'") }}
    ) as extent,
    -- A random search can try hundreds of values, which would not fit a page.
    if(choices <= 12, to_json(list(typed::json order by number, value)), to_json(format('{} ({:,} values)', extent, choices))) as searched
from distinct_values
group by knob
