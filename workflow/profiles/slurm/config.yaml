# Needs snakemake-executor-plugin-slurm. Add your slurm_account and slurm_partition below.
executor: slurm
jobs: 32
retries: 2
rerun-incomplete: true
latency-wait: 60
default-resources:
  mem_mb: 8000
  runtime: 60
set-threads:
  shard: 2
  merge: 8
