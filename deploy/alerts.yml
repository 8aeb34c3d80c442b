# Prometheus alert rules. They expect one installation, scraped as job="zapyflow".
# Every node reports the same backlog, hence max() and not sum() over those gauges.
groups:
  - name: zapyflow
    rules:
      - alert: ZapyflowDown
        expr: up{job="zapyflow"} == 0 or absent(up{job="zapyflow"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A node does not answer scrapes.

      # An average, because a node with a full disk passes now and then, until its next large write.
      - alert: ZapyflowCannotWrite
        expr: avg_over_time(zapyflow_database_writable[2m]) < 0.5
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A node cannot write to the database, so it refuses publishes. Its log names the cause.

      - alert: ZapyflowStalled
        expr: >
          max(zapyflow_oldest_due_seconds) > 300
          and sum(rate(zapyflow_attempts_total[5m])) == 0
          and max(zapyflow_paused) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Deliveries are due and nothing is being sent. Check /readyz and the database.

      # An average, so that a way out which keeps coming and going is noticed too.
      - alert: ZapyflowEgressDown
        expr: avg_over_time(zapyflow_egress_up[2m]) < 0.5
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A node's own resolver, proxy or network is down, so it holds deliveries. Its log names which.

      # For an installation with too few unrelated receivers for a node to tell by itself.
      - alert: ZapyflowNetworkFailing
        expr: >
          sum(increase(zapyflow_attempts_total{reason=~"timeout|connection_error|dns_error|proxy_error"}[5m])) > 50
          and sum(increase(zapyflow_attempts_total{reason="success"}[5m])) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No receiver can be reached. If the fault is in your network, pause sending to save attempts.

      - alert: ZapyflowOwnFaults
        expr: increase(zapyflow_own_faults_total[5m]) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: A node keeps putting off sends for a fault of its own. Its log names the cause.

      - alert: ZapyflowBehind
        expr: max(zapyflow_oldest_due_seconds) > 900 and max(zapyflow_paused) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A delivery is long overdue. One slow or rate-limited endpoint is enough to cause this.

      - alert: ZapyflowLeftPaused
        expr: max(zapyflow_paused) == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Sending is still paused.

      - alert: ZapyflowManyDisabled
        expr: sum(increase(zapyflow_endpoints_disabled_total[1h])) > 5
        labels: {severity: warning}
        annotations:
          summary: Many endpoints were disabled within an hour, which suggests a common cause.

      - alert: ZapyflowCertificateExpiring
        expr: (zapyflow_certificate_expiry_timestamp_seconds > 0) - time() < 2 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A node's certificate runs out within two days. If you renewed it, the node's log says what is wrong.

      - alert: ZapyflowOldTransaction
        expr: max(zapyflow_oldest_transaction_seconds) > 900
        labels: {severity: warning}
        annotations:
          summary: A transaction or a replication slot has kept PostgreSQL from vacuuming for 15 minutes, which slows sending.

      - alert: ZapyflowMailStuck
        expr: max(zapyflow_unsent_mail) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The mail server is not taking the notices to owners of disabled endpoints.

      - alert: ZapyflowSourceDown
        expr: zapyflow_source_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A node cannot read {{ $labels.source }}. Its log has the cause, and the messages wait in the broker.

      - alert: ZapyflowUnreadablePayloads
        expr: sum(increase(zapyflow_unreadable_payloads_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A stored payload or a data key cannot be decrypted. The node's log names it.

      - alert: ZapyflowRejectedEvents
        expr: max(zapyflow_rejected_events) > 0
        labels: {severity: warning}
        annotations:
          summary: Events from SQL or from a source were not accepted. See GET /v1/rejected-events.
