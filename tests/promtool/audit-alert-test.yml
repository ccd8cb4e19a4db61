rule_files: [../../packaging/prometheus/audit-alerts.yml]
tests:
  - interval: 1m
    input_series:
      # The audit moves to another port, which must not restart the wait.
      - {series: 'nodedescd_audit_bad_names{instance="bad",fabric="mlx5_0 port 1"}', values: 2x19 stale}
      - {series: 'nodedescd_audit_bad_names{instance="bad",fabric="mlx5_1 port 1"}', values: _x20 2x20}
      - {series: 'nodedescd_audit_bad_names{instance="rebooting",fabric="mlx5_0 port 1"}', values: 0x14 1x25}
      - {series: 'nodedescd_audit_fabrics{instance="bad"}', values: 1x40}
      - {series: 'nodedescd_audit_unaudited_ports{instance="bad"}', values: 0x40}
      - {series: 'nodedescd_audit_expected_hosts{instance="bad"}', values: 64x40}
      - {series: 'nodedescd_audit_missing_hosts{instance="bad"}', values: 3x40}
      - {series: 'nodedescd_audit_short_hosts{instance="bad"}', values: 4x40}
      - {series: 'nodedescd_audit_expected_hosts{instance="good"}', values: 64x40}
      - {series: 'nodedescd_audit_missing_hosts{instance="good"}', values: 0x40}
      - {series: 'nodedescd_audit_short_hosts{instance="good"}', values: 0x40}
      - {series: 'nodedescd_audit_unaudited_ports{instance="lost-link"}', values: 1x40}
      - {series: 'nodedescd_audit_expected_hosts{instance="lost-link"}', values: 64x40}
      - {series: 'nodedescd_audit_fabrics{instance="no-driver"}', values: 0x40}
      - {series: 'nodedescd_audit_expected_hosts{instance="partitioned"}', values: 64x40}
      - {series: 'node_textfile_mtime_seconds{instance="good",file="/a/nodedescd-audit.prom"}', values: 0+60x40}
      - {series: 'node_textfile_mtime_seconds{instance="good",file="/a/apt.prom"}', values: 0x40}
      - {series: 'node_textfile_mtime_seconds{instance="stopped",file="/a/nodedescd-audit.prom"}', values: 0x40}
    alert_rule_test:
      - alertname: FabricHasBadNames
        eval_time: 29m
      - alertname: FabricHasBadNames
        eval_time: 35m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: 2 InfiniBand adapters have a bad name; run nodedescd audit on bad}
      - alertname: FabricHostsMissing
        eval_time: 35m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: 3 expected hosts are on no fabric; run nodedescd audit --expect on bad}
      - alertname: FabricHostsShort
        eval_time: 35m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: 4 hosts lack a port on a fabric; run nodedescd audit --expect on bad}
      - alertname: FabricNotAudited
        eval_time: 35m
        exp_alerts:
          - exp_labels: {instance: lost-link, severity: warning}
            exp_annotations: {summary: lost-link cannot audit all of its fabrics; run nodedescd audit there}
          - exp_labels: {instance: no-driver, severity: warning}
            exp_annotations: {summary: no-driver cannot audit all of its fabrics; run nodedescd audit there}
          - exp_labels: {instance: partitioned, severity: warning}
            exp_annotations: {summary: partitioned cannot audit all of its fabrics; run nodedescd audit there}
      - alertname: FabricAuditOld
        eval_time: 38m
        exp_alerts:
          - exp_labels: {instance: stopped, severity: warning}
            exp_annotations: {summary: The audit on stopped is old; see systemctl status nodedescd-audit there}
