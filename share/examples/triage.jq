# A stage of one's own: a cheap model for tickets labelled "easy", and no run for those that say too little.
#
#   ticket-claim --next | jq -c --unbuffered -f triage.jq | wt-cut | agent-run | wt-commit | gate-run | handoff
#
# Like any stage, it writes one record for each that it reads, keeps every key, and passes a halted record on untouched.
if .halt then .
elif any(.labels[]; . == "easy") then .use.model = "haiku"
elif .body == "" then
  .halt = {by: "triage", code: "too-vague", kind: "person", message: "the ticket has no body; say what is wanted"}
else .
end
