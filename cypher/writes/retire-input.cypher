// Takes omilink's own properties off the samples and views that the study no longer has.
CALL () {
  UNWIND $former AS former
  MATCH (s:Sample) WHERE id(s) = former AND NOT EXISTS { (s)<-[:HAS_SAMPLE]-() }
  SET s += $blank, s.removed = true
}
CALL () {
  MATCH (v:View {study: $study}) WHERE v.position IS NOT NULL AND NOT EXISTS { (v)<-[:HAS_VIEW]-() }
  SET v += {position: null, entity: null, transform: null, samples: null, totals: null, size_factors: null,
            assay: null, high_means: null, likely_assay: null, is_scale_declared: null, has_own_names: null, coexpression_hash: null, removed: true}
}
