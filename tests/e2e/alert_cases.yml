# For `promtool test rules`: all that can go wrong does so on one instance, and nothing on the other.
rule_files:
  - ../../deploy/alerts.yml
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="hoodlet",instance="well"}', values: 1+0x400}
      - {series: 'up{job="hoodlet",instance="ill"}', values: 0+0x400}
      - {series: 'hoodlet_pipeline_up{job="hoodlet",instance="well"}', values: 1+0x400}
      - {series: 'hoodlet_pipeline_up{job="hoodlet",instance="ill"}', values: 1+0x400}
      - {series: 'hoodlet_pipeline_restarts_total{job="hoodlet",instance="well"}', values: 0+0x400}
      - {series: 'hoodlet_pipeline_restarts_total{job="hoodlet",instance="ill"}', values: 0+1x400}
      - {series: 'hoodlet_pipeline_ready{job="hoodlet",instance="well"}', values: 1+0x400}
      - {series: 'hoodlet_pipeline_ready{job="hoodlet",instance="ill"}', values: 0+0x400}
      - {series: 'hoodlet_lost_offsets_total{job="hoodlet",instance="well"}', values: 30+0x400}
      - {series: 'hoodlet_lost_offsets_total{job="hoodlet",instance="ill"}', values: 0+1x400}
      - {series: 'process_start_time_seconds{job="hoodlet",instance="well"}', values: 0+0x400}
      - {series: 'process_start_time_seconds{job="hoodlet",instance="ill"}', values: 0+0x400}
      - {series: 'hoodlet_freshness_seconds{job="hoodlet",instance="well"}', values: 10+0x400}
      - {series: 'hoodlet_freshness_seconds{job="hoodlet",instance="ill"}', values: 1000+0x400}
      - {series: 'hoodlet_messages_total{job="hoodlet",instance="well",outcome="applied"}', values: 0+1000x400}
      - {series: 'hoodlet_messages_total{job="hoodlet",instance="ill",outcome="applied"}', values: 0+1000x400}
      - {series: 'hoodlet_messages_total{job="hoodlet",instance="well",outcome="dead_letter"}', values: 0+1x400}
      - {series: 'hoodlet_messages_total{job="hoodlet",instance="ill",outcome="dead_letter"}', values: 0+50x400}
      - {series: 'hoodlet_service_failures_total{job="hoodlet",instance="well"}', values: 1+0x400}
      - {series: 'hoodlet_service_failures_total{job="hoodlet",instance="ill"}', values: 0+2x400}
      - {series: 'hoodlet_log_backlog_bytes{job="hoodlet",instance="well"}', values: 3e9+0x400}
      - {series: 'hoodlet_log_backlog_bytes{job="hoodlet",instance="ill"}', values: 3e9+0x400}
      - {series: 'hoodlet_base_bytes{job="hoodlet",instance="well"}', values: 9e9+0x400}
      - {series: 'hoodlet_base_bytes{job="hoodlet",instance="ill"}', values: 1e9+0x400}
      - {series: 'hoodlet_small_files{job="hoodlet",instance="well"}', values: 2000+0x400}
      - {series: 'hoodlet_small_files{job="hoodlet",instance="ill"}', values: 2000+0x400}
      - {series: 'hoodlet_table_partitions{job="hoodlet",instance="well"}', values: 2000+0x400}
      - {series: 'hoodlet_table_partitions{job="hoodlet",instance="ill"}', values: 4+0x400}
      - {series: 'hoodlet_storage_requests_total{job="hoodlet",instance="well"}', values: 0+100x400}
      - {series: 'hoodlet_storage_requests_total{job="hoodlet",instance="ill"}', values: 0+100x400}
      - {series: 'hoodlet_storage_failures_total{job="hoodlet",instance="well"}', values: 0+1x400}
      - {series: 'hoodlet_storage_failures_total{job="hoodlet",instance="ill"}', values: 0+10x400}
      - {series: 'hoodlet_catalog_lag_seconds{job="hoodlet",instance="well"}', values: 0+0x400}
      - {series: 'hoodlet_catalog_lag_seconds{job="hoodlet",instance="ill"}', values: 0+60x400}
      - {series: 'hoodlet_catalog_failures_total{job="hoodlet",instance="well"}', values: 5+0x400}
      - {series: 'hoodlet_catalog_failures_total{job="hoodlet",instance="ill"}', values: 0+1x400}
      - {series: 'process_resident_memory_bytes{job="hoodlet",instance="well"}', values: 1e8+0x400}
      - {series: 'process_resident_memory_bytes{job="hoodlet",instance="ill"}', values: 6e8+0x400}
      - {series: 'hoodlet_memory_limit_bytes{job="hoodlet",instance="well"}', values: 5e8+0x400}
      - {series: 'hoodlet_memory_limit_bytes{job="hoodlet",instance="ill"}', values: 5e8+0x400}
    promql_expr_test:
      - expr: count by (instance) (count by (instance, alertname) (ALERTS{alertstate="firing"}))
        eval_time: 390m
        exp_samples:
          - {labels: '{instance="ill"}', value: 12}
      # Except for the loss that the other found at its start.
      - expr: count by (alertname) (ALERTS{alertstate="firing",instance="well"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="HoodletDataLoss"}', value: 1}
