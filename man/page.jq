# A command's manual page, from its declaration and its prose.
def roff: gsub("\\\\"; "\\e") | gsub("-"; "\\-") | gsub("'"; "\\(aq") | gsub("`"; "\\(ga") | sub("^\\."; "\\&.");
def flag: (if .short then "\\fB\\-\(.short)\\fR, " else "" end) + "\\fB\("--" + .name | roff)\\fR"
  + (if .argument then " \\fI\(.argument)\\fR" else "" end);

.[] | select(.name == $name)
| ".\\\" Made by man/update from the command's declaration: edit only the prose.",
  ".TH \(.name | ascii_upcase) 1 2026-12-25 Billhook \"Billhook Manual\"",
  ".SH NAME",
  "\(.name | roff) \\- \(.summary | roff)",
  ".SH SYNOPSIS",
  ".B \(.name | roff)",
  (.usage[(.name | length) + 1:] | roff),
  ".\\\" prose begins",
  ($prose | select(. != "")),
  ".\\\" prose ends",
  ".SH OPTIONS",
  (.options[] | ".TP", flag, (.help + (if .type == "list" then " (repeatable)" else "" end) | roff)),
  (.adds | values | ".SH RECORD", "Adds", ".BR \(.key) :", (.meaning + "." | roff)),
  (select(.halts != []) | ".SH HALTS", (.halts[] | ".TP", "\\fB\(.code | roff)\\fR (\(.kind))", (.meaning | roff))),
  ".SH EXAMPLES",
  ".nf",
  (.examples[] | roff),
  ".fi",
  ".SH SEE ALSO",
  (select(.stage) | ".BR billhook\\-record (5),"),
  ".BR billhook.toml (5),",
  ".BR billhook (7)"
