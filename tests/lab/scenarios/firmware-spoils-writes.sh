# Writes that fail, hang, are refused or store nothing. None of them holds up another card.
fabric A
adapter hangs A hang_writes=600
adapter fails A fail_writes=3
adapter refuses A writes=refused
adapter discards A writes=discarded
adapter works A

start_daemon
eventually expect "node07 works" sm_name works
eventually expect "node07 fails" sm_name fails
expect 4 count fails writes
expect 1 count hangs writes
expect "$FACTORY_NAME" card_name hangs

tune hangs hang_writes=0
eventually expect "node07 hangs" sm_name hangs

expect 1 count refuses writes
expect 1 grep -c refuses: <(daemon_log)
eventually matches 'discards: cannot write' daemon_log
expect wrong-card status_of discards verdict
stop_daemon
