package wording

// Superseded replaces a status comment that was posted twice.
const Superseded = "The merge queue keeps a later comment on this pull request up to date, in place of this one."
