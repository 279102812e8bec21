-- Pieces of the sentences in `refusal` and `reason` columns.

-- A name in single quotes.
create macro quoted(name) as '''' || name || '''';

-- A count with its noun: 1 case, 1,200 cases.
create macro counted(count, noun) as format('{:,} {}{}', count::bigint, noun, if(count = 1, '', 's'));

-- A slice's name, which for the cases that have none is (no slice).
create macro slice_name(slice) as coalesce(slice, '(no slice)');

-- The first few items of a list, and how many more there are.
create macro listed(items, most := 5, separator := ', ') as
    array_to_string(items[:most], separator) || if(len(items) > most, format(' and {:,} more', len(items) - most), '');
