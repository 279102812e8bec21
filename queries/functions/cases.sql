-- Reading what describes a case.

-- A case's value for --by or --cluster: its slice, the member of `meta` with exactly this name, or its harness's task.
create macro case_label(slice, meta, name, task := null) as
    if(name = 'slice', slice, coalesce(json_extract_string(meta, _json_pointer(name)), if(name = 'task', task, null)));

-- A member's name as a JSON pointer. Given bare, a name that starts with $ or / would be taken for a path.
create macro _json_pointer(name) as '/' || replace(replace(name, '~', '~0'), '/', '~1');

-- Like `case_label`, and also the expected answer, and a dotted path into a member of `meta`, such as user.tier.
create macro case_value(slice, meta, name, task, expected) as coalesce(case_label(slice, meta, name, task), if(name = 'expected', expected, null),
    if(contains(name, '.'), _member(case_label(slice, meta, split_part(name, '.', 1)), substr(name, strpos(name, '.') + 1)), null));

-- What lies at a dotted path in a text, if that is a JSON object.
create macro _member(text, path) as
    if(starts_with(text, '{'), json_extract_string(try_cast(text as json), replace(_json_pointer(path), '.', '/')), null);

-- The distinct elements of a list that is written as JSON or as Python prints one. Null for any other text.
create macro elements(text) as list_sort(list_distinct(case
    when starts_with(text, '[''') then try_cast(text as varchar[])
    when starts_with(text, '[') then json_extract_string(try_cast(text as json), '$[*]')
end));

-- The number that a text spells. Null for any other, and for a name such as 007.
create macro as_number(text) as if(regexp_full_match(text, '[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?'), finite(try_cast(text as double)), null);

-- Whether a column's numbers are amounts, which can be cut into ranges: most cases have one, and its name is not an id's.
create macro _holds_amounts(name, numbered_cases, cases) as
    2 * numbered_cases > cases and not regexp_matches(name, '(^|[^A-Za-z])(id|ID|Id)$|[a-z](Id|ID)$');

-- Up to this many distinct numbers in a column are each a group of their own.
create macro _few_numbers() as 20;

-- One term of a condition, as --where reads it: lang=de, or topic="gift cards". A null value means the cases that have none.
create macro term(name, operator, value) as _term_word(name) || operator
    || case when value is null then 'null' when operator = '=' then _term_word(value::varchar) else regexp_replace(value::varchar, '[.]0$', '') end;

-- A name or value, in JSON's quotes unless it is one plain word.
create macro _term_word(text) as if(regexp_full_match(text, '(-?\d|[\pL_])[\pL\pN_./:@+-]*') and text <> 'null', text, to_json(text)::varchar);

-- Whether a dotted path is this column, or lies inside it.
create macro is_within(path, name) as path = name or starts_with(path, name || '.');

-- The condition for the range between cuts that a number lies in.
create macro _range(name, number, cuts) as concat_ws(' and ',
    nullif(term(name, '>', list_max([_cut for _cut in cuts if _cut < number])), term(name, '>', null)),
    nullif(term(name, '<=', list_min([_cut for _cut in cuts if _cut >= number])), term(name, '<=', null)));

-- A multiple-choice answer for a reader. The option's text stands in place of an index, and beside anything else.
create macro _with_option(answer, option_text) as case
    when option_text is null then answer
    when answer is null or regexp_full_match(answer, '[0-9]+') then option_text
    else answer || ' (' || option_text || ')'
end;

-- A count, from the text of a number or of a JSON list of what was counted.
create macro _how_many(logged) as
    if(starts_with(logged, '['), json_array_length(try_cast(logged as json)), try_cast(logged as double));
