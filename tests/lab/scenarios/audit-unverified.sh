# `audit` says "right" only of what it saw, and ends whatever a card or an SA does.
printf 'Default=0x7fff : ALL=limited, SELF=full ;\n' >partitions.conf
exits 0 nodedescd audit
matches 'no fabric' last_output

fabric_without_sm A
other_host node01 A "node01 HCA-1"
start_sm A
adapter mlx5_0 A "description=node07 mlx5_0" qp0=denied
exits 0 nodedescd audit
matches 'bad names on 0 of 3 adapters' last_output
lacks 'two styles' last_output
matches 'note: two styles' nodedescd audit --all
exits 3 as_nobody nodedescd audit
matches 'mlx5_0 port 1: cannot audit: only root' last_output

exits 3 nodedescd audit --ask-nodes
matches '3 of the adapters were not asked: the port cannot send' last_output
adapter mlx5_1 A "description=node07 mlx5_1"
exits 0 nodedescd audit --ask-nodes
tune node01 lose_name_reads=2
exits 3 nodedescd audit --ask-nodes
matches "^  $(port_fact node01 peer_port) .* unanswered +\"node01 HCA-1\"" last_output

# One card hangs, one SA is silent, and one shows only the SM and ourselves.
fabric B -P partitions.conf
other_host hidden B "$FACTORY_NAME"
adapter mlx5_2 B "description=node07 mlx5_2"
tune mlx5_0 hang_queries=60
tune mlx5_1 sa=silent
exits 3 nodedescd audit
matches 'mlx5_0: cannot audit: no answer' last_output
matches 'mlx5_1 port 1: cannot audit: the SA does not answer' last_output
matches 'fabric of mlx5_2 port 1: bad names on 0 of 2 adapters' last_output
matches 'note: .* no full member' last_output
tune mlx5_0 hang_queries=0

# A host that the SA may be hiding is not called missing.
detach mlx5_0 mlx5_1
exits 3 nodedescd audit --expect node07,hidden
matches '^not seen: hidden$' last_output

# A name that is right in `status` is not bad in an audit.
exits 0 nodedescd --once --format %h
exits 0 nodedescd audit
matches 'note: 1 name not of two words, such as "node07"' last_output
