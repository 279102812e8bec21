-- Reading what describes a case.

-- A case's value for --by or --cluster: its slice, or the member of `meta` with exactly this name.
create macro case_label(slice, meta, name) as
    if(name = 'slice', slice, json_extract_string(meta, _json_pointer(name)));

-- A member's name as a JSON pointer. Given bare, a name that starts with $ or / would be taken for a path.
create macro _json_pointer(name) as '/' || replace(replace(name, '~', '~0'), '/', '~1');
