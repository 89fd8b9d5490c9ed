coalesce(r.is_subgroup, false), r.created DESC
