MATCH (sample:Sample)-[p:PREDICTED]->(:Run {id: $run}) WHERE sample.removed IS NULL
FOREACH (place IN range(0, size($names) - 1) | SET sample[$names[place]] = p[$properties[place]])
