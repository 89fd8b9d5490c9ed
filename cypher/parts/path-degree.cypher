COUNT { (there)-[:REGULATES|SIMILAR_TO|HAS_MECHANISM|VALIDATED]-() }
    + COUNT { (there)-[finding:INFERRED|IN_MODULE|FOLLOWS|LINKED]-() WHERE finding.run IN runs }
    - CASE WHEN hidden = [] THEN 0 ELSE COUNT {
        (there)-[staged:REGULATES|SIMILAR_TO|HAS_MECHANISM|VALIDATED]-() WHERE [staged.study, staged.import_number] IN hidden
      } END
