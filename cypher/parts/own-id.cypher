coalesce([(NODE)-[own:MEASURED_IN]->() WHERE own.study + '' = $study | own.id][0], NODE.id)
