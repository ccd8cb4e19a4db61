# Prometheus alerts on the metrics of nodedescd-audit.timer, which runs on one host of a cluster.
# Each waits for several audits, so that a host which is only rebooting raises none.
groups:
  - name: nodedescd-audit
    rules:
      # The label `fabric` changes when the audit goes through another port, which must not restart the wait.
      - alert: FabricHasBadNames
        expr: sum without (fabric) (nodedescd_audit_bad_names) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} InfiniBand adapters have a bad name; run nodedescd audit on {{ $labels.instance }}"

      - alert: FabricHostsMissing
        expr: nodedescd_audit_missing_hosts > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} expected hosts are on no fabric; run nodedescd audit --expect on {{ $labels.instance }}"

      - alert: FabricHostsShort
        expr: nodedescd_audit_short_hosts > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} hosts lack a port on a fabric; run nodedescd audit --expect on {{ $labels.instance }}"

      # The last two are silent while hosts may be where the audit cannot look, so this one speaks for them.
      - alert: FabricNotAudited
        expr: >-
          nodedescd_audit_unaudited_ports > 0
          or nodedescd_audit_fabrics == 0
          or (nodedescd_audit_expected_hosts unless nodedescd_audit_missing_hosts)
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot audit all of its fabrics; run nodedescd audit there"

      # node_exporter goes on serving a file that nothing writes any more.
      - alert: FabricAuditOld
        expr: max by (instance) (time() - node_textfile_mtime_seconds{file=~"(.*/)?nodedescd-audit.prom"}) > 1800
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The audit on {{ $labels.instance }} is old; see systemctl status nodedescd-audit there"
