rule_files: [rules.yml]
tests:
  - interval: 1m
    input_series:
      # Port 1 goes from one wrong verdict to another, which must not restart the wait.
      - series: nodedescd_port_verdict{instance="node07",device="mlx5_0",port="1",verdict="wrong-card"}
        values: 1x9 stale
      - series: nodedescd_port_verdict{instance="node07",device="mlx5_0",port="1",verdict="stale"}
        values: _x10 1x10
      - series: nodedescd_port_verdict{instance="node07",device="mlx5_1",port="1",verdict="unverified"}
        values: 1x20
      - series: nodedescd_port_verdict{instance="node08",device="mlx5_0",port="1",verdict="right"}
        values: 1x20
    alert_rule_test:
      - alertname: NodeDescriptionWrong
        eval_time: 14m
      - alertname: NodeDescriptionWrong
        eval_time: 16m
        exp_alerts:
          - exp_labels: {instance: node07, device: mlx5_0, port: "1", severity: warning}
            exp_annotations:
              summary: mlx5_0 port 1 on node07 has a wrong name; run nodedescd status there

  - interval: 1m
    input_series:
      - {series: 'nodedescd_daemon_running{instance="dead"}', values: 0x20}
      - {series: 'nodedescd_devices{instance="dead"}', values: 2x20}
      - {series: 'nodedescd_daemon_running{instance="no-cards"}', values: 0x20}
      - {series: 'nodedescd_devices{instance="no-cards"}', values: 0x20}
      - {series: 'nodedescd_daemon_running{instance="restarted"}', values: 1x9 0 1x9}
      - {series: 'nodedescd_devices{instance="restarted"}', values: 2x20}
      - {series: 'node_infiniband_info{instance="restarted",device="mlx5_0"}', values: 1x20}
      - {series: 'node_textfile_mtime_seconds{instance="restarted",file="/a/nodedescd.prom"}', values: 0+60x20}
      - {series: 'nodedescd_settings_refused{instance="bad-file"}', values: 1x20}
      - {series: 'nodedescd_reload_refused{instance="bad-file"}', values: 0x20}
      - {series: 'nodedescd_status_failed{instance="bad-file"}', values: 1x20}
      - {series: 'nodedescd_settings_refused{instance="not-reloaded"}', values: 1x9 0x10}
      - {series: 'nodedescd_reload_refused{instance="not-reloaded"}', values: 1x20}
      - {series: 'nodedescd_settings_refused{instance="blind"}', values: 0x20}
      - {series: 'nodedescd_reload_refused{instance="blind"}', values: 0x20}
      - {series: 'nodedescd_status_failed{instance="blind"}', values: 1x20}
      - {series: 'node_infiniband_info{instance="no-timer",device="mlx5_0"}', values: 1x20}
      - {series: 'node_infiniband_info{instance="no-timer",device="mlx5_1"}', values: 1x20}
      - {series: 'node_textfile_mtime_seconds{instance="stopped-timer",file="/a/nodedescd.prom"}', values: 0x20}
      - {series: 'node_textfile_mtime_seconds{instance="restarted",file="/a/apt.prom"}', values: 0x20}
    alert_rule_test:
      - alertname: NodedescdDown
        eval_time: 18m
        exp_alerts:
          - exp_labels: {instance: dead, severity: warning}
            exp_annotations: {summary: nodedescd on dead is dead or hung; see systemctl status rdma-ndd there}
      - alertname: NodedescdSettingsRefused
        eval_time: 18m
        exp_alerts:
          - exp_labels: {instance: bad-file, severity: warning}
            exp_annotations:
              summary: nodedescd on bad-file refuses its settings; run nodedescd preview there, and reload
          - exp_labels: {instance: not-reloaded, severity: warning}
            exp_annotations:
              summary: nodedescd on not-reloaded refuses its settings; run nodedescd preview there, and reload
      - alertname: NodedescdStatusFailed
        eval_time: 18m
        exp_alerts:
          - exp_labels: {instance: blind, severity: warning}
            exp_annotations: {summary: nodedescd on blind cannot judge its ports; run nodedescd status there}
      - alertname: NodedescdMetricsAbsent
        eval_time: 18m
        exp_alerts:
          - exp_labels: {instance: no-timer, severity: warning}
            exp_annotations: {summary: no-timer has no nodedescd metrics; enable nodedescd-metrics.timer there}
      - alertname: NodedescdMetricsOld
        eval_time: 18m
        exp_alerts:
          - exp_labels: {instance: stopped-timer, severity: warning}
            exp_annotations:
              summary: nodedescd's metrics on stopped-timer are old; see systemctl status nodedescd-metrics there
