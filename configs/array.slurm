#!/usr/bin/env bash
# Spreads an experiment over a Slurm job array. Number the array from 1, without gaps:
#
#   sbatch --wait --array=1-8 configs/array.slurm configs/figure-6.toml --data images --out results
#   mirate run configs/figure-6.toml --data images --out results
#
# The second command gathers the parts, and does any job that a failed task left undone.
# `mirate` must be on the PATH, and the output folder on a file system that all nodes share.
#SBATCH --job-name=mirate
#SBATCH --cpus-per-task=2
#SBATCH --mem=4G
set -euo pipefail

exec mirate run "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --threads "$SLURM_CPUS_PER_TASK"
