// How the inferred links fared in the cohorts that `omilink replicate` tested them in.
// study: the study's name
// outcome = null: one of replicated, contradicted, undecided, not measured
// run = null: a run's id, in place of the latest complete one
// limit = 100: the most rows to return
// No rows. `omilink replicate RUN STUDY` has not been run on this run, or no link had that outcome.
{{links-run}}
MATCH (a)-[l:INFERRED]->(b) WHERE l.run = run AND l.rank > 0
MATCH (a)-[test:RETESTED {run: run, rank: l.rank}]->(b) WHERE $outcome IS NULL OR test.outcome = $outcome
RETURN a.id AS source, b.id AS target, test.cohort AS cohort, test.outcome AS outcome, test.p_value AS p_value,
       test.effect AS effect, test.other_effect AS other_effect,
       test.power AS power, l.source_view AS source_view, l.target_view AS target_view
ORDER BY l.rank, cohort LIMIT $limit
