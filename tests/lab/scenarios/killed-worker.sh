# kernels: 6.12
# A worker is killed while its sibling is stuck in firmware. Its job is done again, and its card is not blamed.
fabric A
adapter stuck A hang_writes=600
adapter healthy A traps=never hang_writes=600
start_daemon
for name in stuck healthy; do eventually expect 1 count $name writes; done

# Each dies when its write returns, before it can report.
xargs kill -KILL <"/proc/$DAEMON_PID/task/$DAEMON_PID/children"
tune healthy hang_writes=0
eventually 90 named healthy "node07 healthy"
eventually 90 expect right scraped_verdict healthy
eventually 90 matches 'firmware does not answer' status_of stuck advice
expect null status_of healthy advice

tune stuck hang_writes=0
eventually named stuck "node07 stuck"
