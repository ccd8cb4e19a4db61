# Silence is neither right nor stale.
fabric A
adapter mlx5_0 A "description=node07 mlx5_0"
pause_sm A

exits 3 nodedescd status
expect unverified status_of mlx5_0 verdict
exits 3 nodedescd --once --timeout 8

resume_sm A
exits 0 nodedescd --once
