// The figures of a combined run.

function cohortFigures() {
  return [];
}
