/*
help = "Says what a search for shifts could not see, and refuses one that could see nothing."
*/
from {{ ref('history_coverage') }}
