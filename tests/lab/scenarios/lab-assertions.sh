# kernels: 6.12
# The lab's own check: each assertion fails when it should, above all when its command crashes.
crash() { bash -c 'kill -SEGV $$'; }
say_and_fail() { echo "$1"; return 3; }

exits 0 lacks absent echo present
exits 1 lacks present echo PRESENT
exits 1 lacks absent crash
matches 'exited 139' last_output
exits 1 lacks absent no-such-command
exits 1 lacks absent cat /no/such/file
exits 1 lacks '(' echo 'a pattern that is not one'
exits 1 eventually 1 lacks absent crash
exits 1 throughout 1 lacks absent crash

exits 0 expect '' true
exits 1 expect '' crash
exits 0 expect text say_and_fail text
exits 1 expect text echo other
exits 0 matches TEXT say_and_fail text
exits 1 matches text crash
exits 0 at_least 2 echo 2
exits 1 at_least 2 echo 1
exits 1 at_least 0 crash
exits 0 at_most 2 echo 2
exits 1 at_most 2 echo 3
exits 1 at_most 2 crash
if exits 0 false 2>/dev/null; then fail "'exits' took 1 for 0"; fi
