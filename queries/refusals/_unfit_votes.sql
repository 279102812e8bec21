/*
help = "Refuses votes that have no verdict or are not shares of a win, and keys that the votes lack."
*/
select case
    when count(*) = 0 then 'These arms have no votes in the slice ' || quoted({{ slice }}) || '.'
    when count(share) = 0 then 'No vote between these arms has a verdict.'
    when count(share) < count(*) and {{ missing }} <> 'drop' then format('{} no verdict ({}). Judge them again, or leave them out with --missing drop.',
        counted(count(*) - count(share), 'vote') || if(count(*) - count(share) = 1, ' has', ' have'), listed(list_sort(list(distinct case_id) filter (where share is null))))
    when min(share) < 0 or max(share) > 1 then min(metric) || ' has scores outside 0 to 1, so they are not shares of a win. For scores, use `evalsql compare`.'
    when {{ reduce }} <> 'mean' then 'A case''s votes are averaged, so they cannot be reduced by ' || {{ reduce }} || '. Pass --reduce mean.'
    when {{ by }} is not null and count(label) = 0 then 'No vote has a value for ' || quoted({{ by }}) || '. Give --by `slice`, or another column of the votes'' file.'
    when {{ cluster }} is not null and count(cluster) < count(*)
        then 'Some votes have no value for ' || quoted({{ cluster }}) || '. Give --cluster a key that every vote has, or `none`.'
end as refusal
from {{ ref('_votes') }}
