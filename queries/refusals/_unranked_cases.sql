/*
help = "Refuses to call single cases better or worse where their own scores do not say."
*/
{% if not resolved.directs_cases %}
select distinct 'A case''s own score does not say whether it made ' || metric || ' better or worse. `evalsql run pairs` lists how each moved.' as refusal
from {{ ref('_case_directions') }}
where gain_sign is null
{% endif %}
