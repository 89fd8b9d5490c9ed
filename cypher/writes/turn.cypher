// Leaves no node, but holds the lock of the name's uniqueness until the transaction ends.
MERGE (turn:Omilink {name: $name})
DELETE turn
