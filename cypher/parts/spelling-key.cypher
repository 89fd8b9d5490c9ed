replace(replace(replace(toLower(toStringOrNull(GIVEN)), ' ', ''), '-', ''), 'icacid', 'ate')
