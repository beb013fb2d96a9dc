# Prometheus alert rules. docs/on-call.md says what to do about each. The job that scrapes Hoodlet is called `hoodlet`.
groups:
  - name: hoodlet
    rules:
      - alert: HoodletDown
        expr: up{job="hoodlet"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Hoodlet at {{ $labels.instance }} does not answer"
      - alert: HoodletPipelineFailing
        # One that is started again and again is up for moments in between.
        expr: hoodlet_pipeline_up == 0 or increase(hoodlet_pipeline_restarts_total[10m]) >= 3
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pipeline }} keeps failing"
      - alert: HoodletStalled
        expr: hoodlet_pipeline_ready == 0 and hoodlet_pipeline_up == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pipeline }} makes no commits"
      - alert: HoodletDataLoss
        # Loss is mostly found at a start, so the counter's first sample already holds it.
        expr: >
          increase(hoodlet_lost_offsets_total[1h]) > 0
          or (hoodlet_lost_offsets_total > 0 and on (job, instance) time() - process_start_time_seconds < 3600)
        labels: {severity: critical}
        annotations:
          summary: "Kafka dropped messages before {{ $labels.pipeline }} read them"
      - alert: HoodletFallingBehind
        expr: hoodlet_freshness_seconds > 900
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} is {{ $value | humanizeDuration }} behind Kafka"
      - alert: HoodletDeadLetters
        expr: >
          sum without (outcome) (rate(hoodlet_messages_total{outcome="dead_letter"}[10m]))
          / sum without (outcome) (rate(hoodlet_messages_total[10m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the messages of {{ $labels.pipeline }} are dead letters"
      - alert: HoodletServiceFailing
        expr: increase(hoodlet_service_failures_total[15m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} of {{ $labels.pipeline }} keeps failing"
      - alert: HoodletLogBacklog
        expr: hoodlet_log_backlog_bytes > 1e9 and hoodlet_log_backlog_bytes > 2 * hoodlet_base_bytes
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} has {{ $value | humanize1024 }}B of logs to compact"
      - alert: HoodletSmallFiles
        expr: hoodlet_small_files > 1000 and hoodlet_small_files > 20 * hoodlet_table_partitions
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} has {{ $value }} small files"
      - alert: HoodletStorageErrors
        expr: rate(hoodlet_storage_failures_total[10m]) / rate(hoodlet_storage_requests_total[10m]) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the storage requests of {{ $labels.pipeline }} fail"
      - alert: HoodletCatalogBehind
        expr: hoodlet_catalog_lag_seconds > 900 and increase(hoodlet_catalog_failures_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The Hive metastore is {{ $value | humanizeDuration }} behind {{ $labels.pipeline }}"
      - alert: HoodletOverMemory
        expr: process_resident_memory_bytes > hoodlet_memory_limit_bytes
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Hoodlet at {{ $labels.instance }} uses {{ $value | humanize1024 }}B, more than --memory"
