(NODE.id IN [] + GIVEN OR NODE.name = GIVEN OR GIVEN IN NODE.synonyms
  OR NODE.key = {{spelling-key NODE GIVEN}})
