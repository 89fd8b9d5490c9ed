// The section of a combined run.

function cohortSection() {}
