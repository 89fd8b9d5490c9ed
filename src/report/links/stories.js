// The figures of paths.

function pathFigures() {
  return [];
}
