# The least that Prometheus needs to watch `--metrics 9464` on its own machine.
global:
  scrape_interval: 15s
rule_files:
  - alerts.yml
scrape_configs:
  - job_name: hoodlet
    static_configs:
      - targets: ["127.0.0.1:9464"]
