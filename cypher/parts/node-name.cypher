CASE WHEN node:Module THEN reduce(text = '', members IN [COLLECT {
      MATCH (part)-[held:IN_MODULE]->(node) RETURN part.name ORDER BY abs(held.loading) DESC, part.id LIMIT 3
    }] | 'module ' + toString(node.number) + ' (' + reduce(list = members[0], next IN members[1..] | list + ', ' + next)
      + CASE WHEN node.size > 3 THEN ', ...)' ELSE ')' END) ELSE node.name END
