-- Reading what describes a case.

-- A case's value for --by or --cluster: its slice, the member of `meta` with exactly this name, or its harness's task.
create macro case_label(slice, meta, name, task := null) as
    if(name = 'slice', slice, coalesce(json_extract_string(meta, _json_pointer(name)), if(name = 'task', task, null)));

-- A member's name as a JSON pointer. Given bare, a name that starts with $ or / would be taken for a path.
create macro _json_pointer(name) as '/' || replace(replace(name, '~', '~0'), '/', '~1');
