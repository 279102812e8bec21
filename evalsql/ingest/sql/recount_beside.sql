-- Another metric that a formula names.
left join named as beside_{number}
    on beside_{number}.metric = ${number}
    and (beside_{number}.scope, beside_{number}.arm, beside_{number}.dataset, beside_{number}.case_id, beside_{number}.repeat)
        = (stored.scope, stored.arm, stored.dataset, stored.case_id, stored.repeat)
