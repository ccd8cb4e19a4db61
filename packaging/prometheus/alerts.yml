# Prometheus alerts on nodedescd's metrics. None fires for `unverified`, which a silent SM gives every host at once.
groups:
  - name: nodedescd
    rules:
      - alert: NodeDescriptionWrong
        expr: max without (verdict) (nodedescd_port_verdict{verdict=~"stale|wrong-card|no-hostname"})
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} has a wrong name; run nodedescd status there"

      # Nothing starts the daemon on a host with no devices.
      - alert: NodedescdDown
        expr: nodedescd_daemon_running == 0 unless nodedescd_devices == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "nodedescd on {{ $labels.instance }} is dead or hung; see systemctl status rdma-ndd there"

      - alert: NodedescdSettingsRefused
        expr: nodedescd_settings_refused + nodedescd_reload_refused > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "nodedescd on {{ $labels.instance }} refuses its settings; run nodedescd preview there, and reload"

      - alert: NodedescdStatusFailed
        expr: nodedescd_status_failed == 1 unless nodedescd_settings_refused == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "nodedescd on {{ $labels.instance }} cannot judge its ports; run nodedescd status there"

      # node_exporter's own infiniband collector tells which hosts should have the metrics.
      - alert: NodedescdMetricsAbsent
        expr: count by (instance) (node_infiniband_info) unless on (instance) nodedescd_daemon_running
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has no nodedescd metrics; enable nodedescd-metrics.timer there"

      # node_exporter goes on serving a file that nothing writes any more.
      - alert: NodedescdMetricsOld
        expr: max by (instance) (time() - node_textfile_mtime_seconds{file=~"(.*/)?nodedescd.prom"}) > 600
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "nodedescd's metrics on {{ $labels.instance }} are old; see systemctl status nodedescd-metrics there"
