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
