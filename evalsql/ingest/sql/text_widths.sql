select coalesce(sum(width), 0), coalesce(max(width), 0)
from (select coalesce(strlen(input), 0) + coalesce(strlen(output), 0) as width from ({rows}))
