MATCH (s:Study {name: $study})
SET s += {hash: null, columns: null, inputs: null, plan: null, predicted: null, import_bytes: null, import_number: null, removed: true}
