// Setting a property takes the node's write lock until the transaction ends.
MERGE (marker:Omilink {name: 'omilink'})
SET marker.format = $format, marker.locked = true
REMOVE marker.locked
