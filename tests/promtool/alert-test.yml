rule_files: [../../packaging/prometheus/alerts.yml]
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
      - {series: 'node_textfile_mtime_seconds{instance="restarted",file="/a/nodedescd.prom"}', values: 0+60x20}
      - {series: 'nodedescd_settings_refused{instance="bad-file"}', values: 1x20}
      - {series: 'nodedescd_reload_refused{instance="bad-file"}', values: 0x20}
      - {series: 'nodedescd_status_failed{instance="bad-file"}', values: 1x20}
      - {series: 'nodedescd_settings_refused{instance="not-reloaded"}', values: 1x9 0x10}
      - {series: 'nodedescd_reload_refused{instance="not-reloaded"}', values: 1x20}
      - {series: 'nodedescd_settings_refused{instance="blind"}', values: 0x20}
      - {series: 'nodedescd_reload_refused{instance="blind"}', values: 0x20}
      - {series: 'nodedescd_status_failed{instance="blind"}', values: 1x20}
      - {series: 'nodedescd_daemon_running{instance="upgraded"}', values: 0x20}
      - {series: 'nodedescd_daemon_other_release{instance="upgraded"}', values: 1x20}
      - {series: 'nodedescd_daemon_other_release{instance="dead"}', values: 0x20}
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
      - alertname: NodedescdNeedsRestart
        eval_time: 18m
        exp_alerts:
          - exp_labels: {instance: upgraded, severity: warning}
            exp_annotations:
              summary: The daemon on upgraded is of another release; run systemctl restart rdma-ndd there
      - alertname: NodedescdMetricsOld
        eval_time: 18m
        exp_alerts:
          - exp_labels: {instance: stopped-timer, severity: warning}
            exp_annotations:
              summary: nodedescd's metrics on stopped-timer are old; see systemctl status nodedescd-metrics there

  - name: a lasting fight, and none that is over
    interval: 1m
    input_series:
      - {series: 'nodedescd_overwrites_total{instance="fight"}', values: 0+2x30}
      - {series: 'nodedescd_overwrites_total{instance="cron"}', values: 0x4 1x4 2x4 3x4 4x4 5x4}
      - {series: 'nodedescd_overwrites_total{instance="openibd-at-boot"}', values: 0 8x30}
      - {series: 'nodedescd_overwrites_total{instance="ended"}', values: 0+2x8 16x22}
      - {series: 'nodedescd_overwrites_total{instance="restarted"}', values: 50x9 0x20}
    alert_rule_test:
      - alertname: NodeDescriptionContested
        eval_time: 15m
      - alertname: NodeDescriptionContested
        eval_time: 21m
        exp_alerts:
          - exp_labels: {instance: fight, severity: warning}
            exp_annotations:
              summary: Another program keeps replacing the names on fight; see journalctl -u rdma-ndd there
          - exp_labels: {instance: cron, severity: warning}
            exp_annotations:
              summary: Another program keeps replacing the names on cron; see journalctl -u rdma-ndd there

  - name: one alert for a host that cannot verify its ports, and none for a silent SM
    interval: 1m
    input_series:
      - {series: 'nodedescd_port_unverifiable{instance="no-umad",device="mlx5_0",port="1",cause="no-umad"}', values: 1x20}
      - {series: 'nodedescd_port_unverifiable{instance="no-umad",device="mlx5_1",port="1",cause="no-umad"}', values: 1x20}
      - {series: 'nodedescd_port_unverifiable{instance="booting",device="mlx5_0",port="1",cause="no-umad"}', values: 1x2 stale}
      - {series: 'nodedescd_port_verdict{instance="silent-sm",device="mlx5_0",port="1",verdict="unverified"}', values: 1x20}
    alert_rule_test:
      - alertname: NodedescdCannotVerify
        eval_time: 18m
        exp_alerts:
          - exp_labels: {instance: no-umad, severity: warning}
            exp_annotations: {summary: A fault on no-umad keeps 2 of its ports unverified; run nodedescd status there}

  - name: a PCIe link that trained too low, and not a card in a slower slot
    interval: 1m
    input_series:
      - {series: 'nodedescd_pcie_degraded{instance="node07",device="mlx5_0"}', values: 1x20}
      - {series: 'nodedescd_pcie_below_best{instance="node07",device="mlx5_0"}', values: 1x20}
      - {series: 'nodedescd_pcie_degraded{instance="node07",device="mlx5_1"}', values: 0x20}
      - {series: 'nodedescd_pcie_below_best{instance="node07",device="mlx5_1"}', values: 1x20}
    alert_rule_test:
      - alertname: NodedescdPcieDegraded
        eval_time: 18m
        exp_alerts:
          - exp_labels: {instance: node07, device: mlx5_0, severity: warning}
            exp_annotations:
              summary: A PCIe link of mlx5_0 on node07 trained too low; run nodedescd status --verbose there

  - name: metrics are missed only on a host with InfiniBand
    interval: 4m
    input_series:
      - {series: 'node_infiniband_info{instance="no-timer",device="mlx5_0"}', values: 1x370}
      - {series: 'node_infiniband_info{instance="no-timer",device="mlx5_1"}', values: 1x370}
      - {series: 'node_network_protocol_type{instance="no-timer",device="ib0"}', values: 32x370}
      - {series: 'node_network_up{instance="no-timer",device="ib0"}', values: 1x370}
      - {series: 'node_infiniband_info{instance="with-timer",device="mlx5_0"}', values: 1x370}
      - {series: 'node_network_protocol_type{instance="with-timer",device="ib0"}', values: 32x370}
      - {series: 'node_network_up{instance="with-timer",device="ib0"}', values: 1x370}
      - {series: 'nodedescd_daemon_running{instance="with-timer"}', values: 1x370}
      - {series: 'node_infiniband_info{instance="reinstalled",device="mlx5_0"}', values: 1x370}
      - {series: 'nodedescd_port_verdict{instance="reinstalled",device="mlx5_0",port="1",verdict="right"}', values: 1x50}
      - {series: 'nodedescd_port_verdict{instance="retired",device="mlx5_0",port="1",verdict="right"}', values: 1x50}
      - {series: 'node_infiniband_info{instance="ethernet",device="mlx5_0"}', values: 1x370}
      - {series: 'node_network_protocol_type{instance="ethernet",device="eth0"}', values: 1x370}
      - {series: 'node_network_up{instance="ethernet",device="eth0"}', values: 1x370}
      # An HGX board's own ports can have IPoIB interfaces, which nobody brings up.
      - {series: 'node_network_protocol_type{instance="ethernet",device="ib0"}', values: 32x370}
      - {series: 'node_network_up{instance="ethernet",device="ib0"}', values: 0x370}
    alert_rule_test:
      - alertname: NodedescdMetricsAbsent
        eval_time: 1d18m
        exp_alerts:
          - exp_labels: {instance: no-timer, severity: warning}
            exp_annotations: {summary: no-timer has no nodedescd metrics; enable nodedescd-metrics.timer there}
          - exp_labels: {instance: reinstalled, severity: warning}
            exp_annotations: {summary: reinstalled has no nodedescd metrics; enable nodedescd-metrics.timer there}

  - name: a healthy HGX host raises nothing
    interval: 1m
    input_series:
      - {series: 'nodedescd_devices{instance="hgx"}', values: 14x30}
      - {series: 'nodedescd_daemon_running{instance="hgx"}', values: 1x30}
      - {series: 'nodedescd_daemon_other_release{instance="hgx"}', values: 0x30}
      - {series: 'nodedescd_settings_refused{instance="hgx"}', values: 0x30}
      - {series: 'nodedescd_reload_refused{instance="hgx"}', values: 0x30}
      - {series: 'nodedescd_status_failed{instance="hgx"}', values: 0x30}
      - {series: 'nodedescd_overwrites_total{instance="hgx"}', values: 0x30}
      - {series: 'nodedescd_port_verdict{instance="hgx",device="mlx5_0",port="1",verdict="right"}', values: 1x30}
      - {series: 'nodedescd_port_verdict{instance="hgx",device="smi0",verdict="sub-device"}', values: 1x30}
      - {series: 'nodedescd_port_verdict{instance="hgx",device="mlx5_8",port="1",verdict="internal"}', values: 1x30}
      - {series: 'nodedescd_port_verdict{instance="hgx",device="mlx5_bond_0",port="1",verdict="ethernet"}', values: 1x30}
      - {series: 'nodedescd_port_verdict{instance="hgx",device="mlx5_12",port="1",verdict="virtual"}', values: 1x30}
      - {series: 'nodedescd_pcie_degraded{instance="hgx",device="mlx5_0"}', values: 0x30}
      - {series: 'node_infiniband_info{instance="hgx",device="mlx5_0"}', values: 1x30}
      - {series: 'node_textfile_mtime_seconds{instance="hgx",file="/a/nodedescd.prom"}', values: 0+60x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 30m}
