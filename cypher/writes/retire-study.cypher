MATCH (s:Study {name: $study})
SET s += {hash: null, columns: null, inputs: null, plan: null, predicted: null, removed: true}
