-- Pieces of the sentences in `refusal` and `reason` columns.

-- A name in single quotes.
create macro quoted(name) as '''' || name || '''';

-- A count with its noun: 1 case, 1,200 cases.
create macro counted(count, noun) as format('{:,} {}{}', count::bigint, noun, if(count = 1, '', 's'));

-- A slice's name, which for the cases that have none is (no slice).
create macro slice_name(slice) as coalesce(slice, '(no slice)');

-- A delta as people read it: in points for a fraction or a percentage, else in the metric's unit.
create macro signed(delta, scale) as [
    if(scale <> 'own' and (abs(_shown) >= 0.01 or _shown = 0), format('{:+.2f}', _shown + 0), if(abs(_shown) between 1e4 and 1e15, if(_shown > 0, '+', '') || format('{:,}', _shown::bigint), format('{:+.4g}', _shown + 0)))
    for _shown in [if(scale <> 'own' and abs(delta) < 1e-14, 0, delta * if(scale = 'fraction', 100, 1))]][1];

-- The same with its unit.
create macro worded(delta, scale) as signed(delta, scale) || if(scale = 'own', '', ' points');

-- The line of the project file that gives a metric its direction, and the flag that does the same.
create macro how_to_direct(metric) as 'Add direction = "higher" or "lower" under [metrics.'
    || if(regexp_full_match(metric, '[A-Za-z0-9_-]+'), metric, to_json(metric)::varchar) || '] in evalsql.toml, or pass --direction '
    || if(regexp_full_match(metric, '[\w@.:/-]+'), metric, 'NAME') || '=higher or =lower.';

-- The first few items of a list, and how many more there are.
create macro listed(items, most := 5, separator := ', ') as
    array_to_string(items[:most], separator) || if(len(items) > most, format(' and {:,} more', len(items) - most), '');

-- A text that may be too long for a sentence.
create macro shortened(text) as if(length(text) > 200, left(text, 200) || '...', text);

-- A flag with a list of values, as a shell takes it.
create macro as_flag(name, items) as ['--' || name || ' '
    || if(regexp_full_match(_joined, '[\w@.,:/=+-]+'), _joined, quoted(replace(_joined, '''', '''\''''')))
    for _joined in [array_to_string(items, ',')]][1];
