//! The examples at the end of each `--help`.

pub const MAIN: &str = "\
Examples:
  mirate estimate --demo             try it on the built-in photographs
  mirate estimate photos/            a lower bound on their redundancy
  mirate compare sharp/ blurred/     do sets of images differ?";

pub const ESTIMATE: &str = "\
Examples:
  mirate estimate photos/ --effort quick
  mirate estimate photos/ --report report.html --csv images.csv
  mirate estimate photos/ --channel all
  mirate estimate stack.tif --volume --nodata 0 --json
  mirate estimate crops/ --group-by '(photo\\d+)_'
  mirate estimate van-hateren/ --model gsm,conditional-gsm --transform log";

pub const COMPARE: &str = "\
Examples:
  mirate compare forest/ city/
  mirate compare original/ denoised/ --paired --report report.html
  mirate compare q95/ q75/ q50/ --paired --plot quality.pdf --csv quality.csv
  mirate compare healthy/ treated/ --quantity higher-order --group-by '(mouse\\d+)'";

pub const FIT: &str = "\
Examples:
  mirate fit photos/ --out model.json
  mirate fit photos/ --model mcgsm --out mcgsm.json";

pub const SCORE: &str = "\
Examples:
  mirate score model.json new-photos/
  mirate score model.json photo.png --maps maps/
  mirate score model.json new-photos/ --no-adapt --csv scores.csv";

pub const SAMPLE: &str = "\
Examples:
  mirate sample model.json --size 512x512 --out sample.png
  mirate sample model.json --size 64x64 --seed 7 --out sample.npy
  mirate sample film-model.json --slices 32 --out film.npy";

pub const INSPECT: &str = "\
Examples:
  mirate inspect photos/
  mirate inspect frames.raw --raw 640x480:u16le --json";

pub const RUN: &str = "\
Examples:
  mirate run configs/figure-3.toml --data van-hateren/ --dry-run
  mirate run sweep.toml --shard 2/8      one part of a sweep; a plain run gathers the parts";

pub const COMPLETIONS: &str = "\
Examples:
  mirate completions bash > ~/.local/share/bash-completion/completions/mirate";
