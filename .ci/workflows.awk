# Writes each fenced YAML block that holds "jobs:" to a file in the folder "out", named after the page and the block's line.
# Blank lines in front keep the page's line numbers. The Action becomes local, so that actionlint checks its inputs too.
!inside && /^ *```ya?ml/ {
  inside = 1; workflow = 0; start = FNR; indent = index($0, "`"); text = ""
  for (i = 0; i < FNR; i++) text = text "\n"
  next
}
inside && /^ *```/ {
  inside = 0
  if (workflow) {
    name = FILENAME; gsub("/", "-", name); name = out "/" name "-" start ".yml"
    printf "%s", text > name; close(name)
  }
}
inside {
  line = substr($0, indent)
  if (line ~ /^jobs:/) workflow = 1
  sub(/submitqueue\/submit-queue@[A-Za-z0-9._-]+/, "./", line)
  text = text line "\n"
}
