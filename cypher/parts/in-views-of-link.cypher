(startNode(v) = startNode(l) AND coalesce(v.source_view, l.source_view) = l.source_view AND coalesce(v.target_view, l.target_view) = l.target_view
      OR startNode(v) = endNode(l) AND coalesce(v.source_view, l.target_view) = l.target_view AND coalesce(v.target_view, l.source_view) = l.source_view)
