// A picture of the best exposures, their mediators, and the outcome that these lead to.
// study: the study's name
// outcome = null: the sample column
// run = null: a run's id, in place of the latest complete one
// limit = 8: the most links to draw
// No rows. `omilink mediate RUN --outcome COLUMN` has not been run on this run or this column, or no link passed.
{{links-run}}
MATCH (mediator)-[found:MEDIATES]->(r:Run {id: run})
WHERE found.level IN ['specific', 'shared'] AND ($outcome IS NULL OR toLower(found.outcome) = toLower($outcome))
WITH mediator, found, r ORDER BY found.q_value, found.p_value, found.rank LIMIT $limit
MATCH (exposure)-[l:INFERRED {run: r.id, rank: found.rank}]-(mediator)
RETURN exposure, l AS link, mediator, found AS mediation, r AS run
