# Prometheus alerts on nodedescd's metrics. An SM that does not answer raises none: its ports are only `unverified`.
groups:
  - name: nodedescd
    rules:
      - record: port:nodedescd_wrong_name:max
        expr: max without (verdict) (nodedescd_port_verdict{verdict=~"stale|wrong-card|no-hostname"})

      # More stale ports than one host has point to the SM. They get one alert between them, in place of one each.
      # Only ports that were wrong 10 minutes ago count, so that hosts which are just booting do not.
      - record: job:nodedescd_mass_of_stale_ports:count
        expr: |
          count by (job) (
            nodedescd_port_verdict{verdict="stale"} and ignoring (verdict) port:nodedescd_wrong_name:max offset 10m
          ) > 16

      - alert: NodeDescriptionsStale
        expr: job:nodedescd_mass_of_stale_ports:count
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "An SM keeps old names for {{ $value }} ports; look for trap 144 in its log, and run nodedescd audit"

      - alert: NodeDescriptionWrong
        expr: |
          port:nodedescd_wrong_name:max unless ignoring (verdict) (
            nodedescd_port_verdict{verdict="stale"} and on (job) job:nodedescd_mass_of_stale_ports:count
          )
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} has a wrong name; run nodedescd status there"

      # The window is longer than five minutes, so that it spans the runs of a common cron job.
      - alert: NodeDescriptionContested
        expr: increase(nodedescd_overwrites_total[7m]) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Another program keeps replacing the names on {{ $labels.instance }}; see journalctl -u rdma-ndd there"

      - alert: NodedescdCannotVerify
        expr: count without (device, port, cause) (nodedescd_port_unverifiable)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "A fault on {{ $labels.instance }} keeps {{ $value }} of its ports unverified; run nodedescd status there"

      # A slot that is slower than the card does not count.
      - alert: NodedescdPcieDegraded
        expr: nodedescd_pcie_degraded == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "A PCIe link of {{ $labels.device }} on {{ $labels.instance }} trained too low; run nodedescd status --verbose there"

      # Nothing starts the daemon on a host with no devices.
      - alert: NodedescdDown
        expr: nodedescd_daemon_running == 0 unless nodedescd_devices == 0 unless nodedescd_daemon_other_release == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "nodedescd on {{ $labels.instance }} is dead or hung; see systemctl status rdma-ndd there"

      - alert: NodedescdNeedsRestart
        expr: nodedescd_daemon_other_release == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The daemon on {{ $labels.instance }} is of another release; run systemctl restart rdma-ndd there"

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

      # node_exporter's infiniband collector lists Ethernet devices too, and does not say which is which. So a host
      # counts as InfiniBand if an IPoIB interface (type 32) is up, or if an SM knew one of its ports a day ago.
      - alert: NodedescdMetricsAbsent
        expr: |
          count by (instance) (node_infiniband_info)
          and on (instance) (
            node_network_protocol_type == 32 and node_network_up == 1
            or nodedescd_port_verdict{verdict=~"right|stale"} offset 1d
          )
          unless on (instance) nodedescd_daemon_running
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
