# Include this at the end of a makefile. `make -j 4 tickets` then takes each ready ticket through its role's flow.
#
# It is safe under -j, and beside another make or cron. Each recipe polls afresh and pipes the record, so a ticket that
# someone else has claimed or finished meanwhile is skipped; naming its id would work on it again.

.PHONY: tickets
tickets: $(addprefix ticket-,$(shell ticket-poll | jq -r .id))

# A gate that runs make must not inherit this make's flags or jobserver.
ticket-%:
	@unset MAKEFLAGS MFLAGS MAKELEVEL; ticket-poll | jq -c 'select(.id == "$*")' | job-each
