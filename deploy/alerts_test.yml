# Scenarios for `promtool test rules`. Each lists every alert that fires.
rule_files: [alerts.yml]

tests:
  - name: a healthy node
    interval: 1m
    input_series:
      - {series: 'up{job="zapyflow"}', values: 1x60}
      - {series: zapyflow_paused, values: 0x60}
      - {series: zapyflow_oldest_due_seconds, values: 1x60}
      - {series: 'zapyflow_attempts_total{reason="success"}', values: 0+100x60}
      - {series: 'zapyflow_attempts_total{reason="timeout"}', values: 0+100x60}
      - {series: zapyflow_own_faults_total, values: 3x60}
      - {series: zapyflow_database_writable, values: 1x58 0 1}
      - {series: zapyflow_egress_up, values: 1x58 0 1}
      - {series: zapyflow_unsent_mail, values: 0x55 1x5}
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples: []

  - name: the database is silent
    interval: 1m
    input_series:
      - {series: 'up{job="zapyflow"}', values: 1x60}
      - {series: zapyflow_paused, values: 0x60}
      - {series: zapyflow_oldest_due_seconds, values: 0+60x60}
      - {series: 'zapyflow_attempts_total{reason="success"}', values: 500x60}
      - {series: zapyflow_own_faults_total, values: 0+1x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="ZapyflowStalled"}', value: 1}
          - {labels: '{alertname="ZapyflowBehind"}', value: 1}
          - {labels: '{alertname="ZapyflowOwnFaults"}', value: 1}

  - name: one node reaches a read-only replica, and another's disk is full most of the time
    interval: 30s
    input_series:
      - {series: 'up{job="zapyflow"}', values: 1x12}
      - {series: zapyflow_oldest_due_seconds, values: 0x12}
      - {series: 'zapyflow_database_writable{instance="a"}', values: 1 1 0x10}
      - {series: 'zapyflow_database_writable{instance="b"}', values: 1 0 0 0 0 1 0 0 0 0 1 0 0}
      - {series: 'zapyflow_database_writable{instance="c"}', values: 1x12}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="ZapyflowCannotWrite"}', value: 2}

  - name: one certificate of two runs out tomorrow, and a third node has none
    interval: 1m
    input_series:
      - {series: 'up{job="zapyflow"}', values: 1x60}
      - {series: 'zapyflow_certificate_expiry_timestamp_seconds{instance="a"}', values: 86400x60}
      - {series: 'zapyflow_certificate_expiry_timestamp_seconds{instance="b"}', values: 2592000x60}
      - {series: 'zapyflow_certificate_expiry_timestamp_seconds{instance="c"}', values: 0x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="ZapyflowCertificateExpiring"}', value: 1}

  - name: a pause is no stall
    interval: 1m
    input_series:
      - {series: 'up{job="zapyflow"}', values: 1x60}
      - {series: zapyflow_paused, values: 1x60}
      - {series: zapyflow_oldest_due_seconds, values: 0+60x60}
      - {series: 'zapyflow_attempts_total{reason="success"}', values: 500x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="ZapyflowLeftPaused"}', value: 1}

  - name: one node's resolver is down, and another's proxy is away most of the time
    interval: 30s
    input_series:
      - {series: 'up{job="zapyflow"}', values: 1x12}
      - {series: 'zapyflow_egress_up{instance="a"}', values: 1 1 0x10}
      - {series: 'zapyflow_egress_up{instance="b"}', values: 1 0 0 0 0 1 0 0 0 0 1 0 0}
      - {series: 'zapyflow_egress_up{instance="c"}', values: 1x12}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="ZapyflowEgressDown"}', value: 2}

  - name: the network is down, and the node cannot tell
    interval: 1m
    input_series:
      - {series: 'up{job="zapyflow"}', values: 1x60}
      - {series: 'zapyflow_attempts_total{reason="success"}', values: 500x60}
      - {series: 'zapyflow_attempts_total{reason="dns_error"}', values: 0+100x60}
      - {series: 'zapyflow_endpoints_disabled_total{reason="consecutive_failures"}', values: 0+1x60}
      - {series: zapyflow_unsent_mail, values: 0+1x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="ZapyflowNetworkFailing"}', value: 1}
          - {labels: '{alertname="ZapyflowManyDisabled"}', value: 1}
          - {labels: '{alertname="ZapyflowMailStuck"}', value: 1}

  - name: one source is down, and another was for a moment
    interval: 1m
    input_series:
      - {series: 'up{job="zapyflow"}', values: 1x60}
      - {series: 'zapyflow_source_up{source="nats://a/EVENTS"}', values: 0x60}
      - {series: 'zapyflow_source_up{source="nats://b/EVENTS"}', values: 1x57 0x2}
    promql_expr_test:
      - expr: *firing
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="ZapyflowSourceDown"}', value: 1}

  - name: a transaction has been open for an hour, and one node has just started
    interval: 1m
    input_series:
      - {series: 'up{job="zapyflow"}', values: 1x60}
      - {series: 'zapyflow_oldest_transaction_seconds{instance="a"}', values: 0+60x60}
      - {series: 'zapyflow_oldest_transaction_seconds{instance="b"}', values: 0x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples: []
      - expr: *firing
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="ZapyflowOldTransaction"}', value: 1}

  - name: a payload cannot be decrypted
    interval: 1m
    input_series:
      - {series: 'up{job="zapyflow"}', values: 1x60}
      - {series: zapyflow_unreadable_payloads_total, values: 0+1x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="ZapyflowUnreadablePayloads"}', value: 1}

  - name: one of two nodes is down, and an event was rejected
    interval: 1m
    input_series:
      - {series: 'up{job="zapyflow",instance="a"}', values: 1x60}
      - {series: 'up{job="zapyflow",instance="b"}', values: 0x60}
      - {series: zapyflow_rejected_events, values: 1x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="ZapyflowDown"}', value: 1}
          - {labels: '{alertname="ZapyflowRejectedEvents"}', value: 1}
