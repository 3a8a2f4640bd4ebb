//! Files read back as stored, and damaged ones refused.

mod writers;

use image::{ImageFormat, RgbaImage};
use mirate_formats::{Interface, Nodata, ReadOptions, Source, discover};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use writers::*;

/// The width and values of each picture in a file, or the error.
fn read(
    name: &str,
    content: &[u8],
    options: &ReadOptions,
) -> Result<Vec<(usize, Vec<f64>)>, String> {
    let (folder, mut pictures) = (tempfile::tempdir().unwrap(), Vec::new());
    std::fs::write(folder.path().join(name), content).unwrap();
    let outcome = Source::File(folder.path().join(name)).read(options, &mut |picture| {
        pictures.push((picture.width, picture.into_values()))
    });
    outcome
        .map(|()| pictures)
        .map_err(|error| error.message(Interface::Command))
}

fn values(name: &str, content: &[u8], options: &ReadOptions) -> Vec<f64> {
    read(name, content, options)
        .unwrap()
        .into_iter()
        .flat_map(|picture| picture.1)
        .collect()
}

#[track_caller]
fn assert_refused(name: &str, content: &[u8], cause: &str) {
    let message = read(name, content, &ReadOptions::default()).unwrap_err();
    assert!(
        message.contains(name) && message.contains(cause) && !message.contains('\n'),
        "{message}"
    );
}

/// NumPy's type codes, with the names that `--raw` has for them.
const TYPES: [(&str, &str); 13] = [
    ("|u1", "u8"),
    ("|i1", "i8"),
    ("<u2", "u16le"),
    (">u2", "u16be"),
    (">i2", "i16be"),
    ("<u4", "u32le"),
    ("<i4", "i32le"),
    (">i8", "i64be"),
    ("<u8", "u64le"),
    ("<f2", "f16le"),
    ("<f4", "f32le"),
    (">f4", "f32be"),
    ("<f8", "f64le"),
];

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn stacks_read_back_in_any_type_order_and_container(
        (code, raw) in proptest::sample::select(&TYPES[..]), count in 1usize..4, height in 1usize..7, width in 5usize..9, seed: u8,
    ) {
        let (low, step) = (if code.contains('u') { 0.0 } else { -50.0 }, if code.contains('f') { 0.25 } else { 1.0 });
        let expected: Vec<f64> = ramp(count * height * width + usize::from(seed)).iter().skip(seed.into()).map(|value| low + step * value).collect();
        let by_column: Vec<f64> = (0..expected.len()).map(|at| expected[(at % count * height + at / count % height) * width + at / count / height]).collect();
        let (shape, plain) = ([count, height, width], ReadOptions::default());
        let named = |axes: &str| ReadOptions { axes: axes.parse().ok(), ..ReadOptions::default() };
        let layout = ReadOptions { raw: format!("{width}x{height}:{raw}").parse().ok(), ..ReadOptions::default() };
        let files = [
            ("c.npy", npy(code, false, &shape, &expected), &plain),
            ("f.npy", npy(code, true, &shape, &by_column), &plain),
            ("t.npy", npy(code, false, &[width, height, count], &by_column), &named("xyn")),
            ("z.npz", npz(&[("x", npy(code, true, &shape, &by_column))]), &plain),
            ("m.mat", mat(&shape, &by_column), &named("nyx")),
            ("r.raw", expected.iter().flat_map(|&value| encode(code, value)).collect(), &layout),
        ];
        for (name, content, options) in files {
            let pictures: Vec<_> = expected.chunks(height * width).map(|picture| (width, picture.to_vec())).collect();
            prop_assert_eq!(read(name, &content, options), Ok(pictures), "{}", name);
        }
    }

    #[test]
    fn a_truncated_file_is_refused_and_a_damaged_one_never_panics(kind in 0usize..9, place in 0.0..0.97, byte: u8) {
        let (name, mut content) = specimens().swap_remove(kind);
        let (place, whole) = ((place * content.len() as f64) as usize, read(name, &content, &ReadOptions::default()));
        // A cut may take only what follows the pixels.
        let cut = read(name, &content[..place], &ReadOptions::default());
        prop_assert!(whole.is_ok() && (cut == whole || cut.is_err_and(|message| message.contains(name))), "{} at {}", name, place);
        content[place] = byte;
        prop_assert!(read(name, &content, &ReadOptions::default()).map_or_else(|message| message.contains(name), |pictures| !pictures.is_empty()));
    }

    #[test]
    fn a_pgm_keeps_its_stored_values_whatever_its_maximum(maximum in 1u16.., share in 0.0..1.0) {
        let stored = [0, (share * f64::from(maximum)) as u16, maximum];
        let content = format!("P2 # a note\r3 1 {maximum}\n{} {} {}\n", stored[0], stored[1], stored[2]);
        prop_assert_eq!(values("a.pgm", content.as_bytes(), &ReadOptions::default()), stored.map(f64::from));
    }
}

#[test]
fn memory_order_changes_no_image_and_no_order() {
    let options = ReadOptions {
        axes: "yxnn".parse().ok(),
        ..ReadOptions::default()
    };
    let by_row = ramp(36);
    // The axes have the lengths 2, 3, 2 and 3.
    let place = |at: usize| at % 2 * 18 + at / 2 % 3 * 6 + at / 6 % 2 * 3 + at / 12;
    let by_column: Vec<f64> = (0..36).map(|at| by_row[place(at)]).collect();
    assert_eq!(
        values(
            "f.npy",
            &npy("<u2", true, &[2, 3, 2, 3], &by_column),
            &options
        ),
        values(
            "c.npy",
            &npy("<u2", false, &[2, 3, 2, 3], &by_row),
            &options
        )
    );
}

#[test]
fn van_hateren_files_are_big_endian_rows_of_1536() {
    let content: Vec<u8> = (0..1536 * 1024u32)
        .flat_map(|at| (at as u16).to_be_bytes())
        .collect();
    let (width, values) = read("imk00001.IML", &content, &ReadOptions::default())
        .unwrap()
        .remove(0);
    assert_eq!(
        (width, values.len(), values[258], values[1536]),
        (1536, 1536 * 1024, 258.0, 1536.0)
    );
    assert_refused("short.imc", &content[..100_000], "truncated");
}

#[test]
fn colour_becomes_rounded_luma_and_hidden_pixels_go_missing() {
    let content = encoded(
        RgbaImage::from_vec(
            4,
            1,
            vec![255, 0, 0, 255, 10, 200, 30, 1, 9, 9, 9, 255, 5, 6, 7, 0],
        )
        .unwrap(),
        ImageFormat::Png,
    );
    let shown = |options: ReadOptions| format!("{:?}", values("a.png", &content, &options));
    assert_eq!(shown(ReadOptions::default()), "[76.0, 124.0, 9.0, NaN]");
    assert_eq!(
        shown(ReadOptions {
            channel: Some(1.into()),
            ..ReadOptions::default()
        }),
        "[0.0, 200.0, 9.0, NaN]"
    );
    assert_eq!(
        shown(ReadOptions {
            nodata: Nodata::Values(vec![9.0]),
            ..ReadOptions::default()
        }),
        "[76.0, 124.0, NaN, NaN]"
    );
    let options = ReadOptions {
        nodata: Nodata::Values(vec![-0.1]),
        ..ReadOptions::default()
    };
    assert_eq!(
        format!(
            "{:?}",
            values(
                "a.npy",
                &npy("<f4", false, &[1, 3], &[-0.1, f64::INFINITY, 0.5]),
                &options
            )
        ),
        "[NaN, NaN, 0.5]"
    );
}

#[test]
fn a_bmp_whose_alpha_is_all_zero_is_opaque() {
    for (alphas, expected) in [([0, 0], [7.0, 7.0]), ([0, 9], [f64::NAN, 7.0])] {
        let samples = alphas.map(|alpha| [7, 7, 7, alpha]).concat();
        let picture = RgbaImage::from_vec(2, 1, samples).unwrap();
        let file = encoded(picture, ImageFormat::Bmp);
        let found = values("a.bmp", &file, &ReadOptions::default());
        assert_eq!(format!("{found:?}"), format!("{expected:?}"));
    }
}

#[test]
fn a_pgm_gives_each_of_its_images() {
    assert_eq!(
        values(
            "a.pgm",
            b"P5 2 1 255\n\x01\x02P5 1 1 255\n\x03\n",
            &ReadOptions::default()
        ),
        [1.0, 2.0, 3.0]
    );
}

#[test]
fn a_palette_tiff_gives_the_colours_of_each_page() {
    let expected: Vec<f64> = (0..128).map(|at| f64::from(at % 64 * 37 % 256)).collect();
    assert_eq!(
        values("a.tif", &palette_tiff(), &ReadOptions::default()),
        expected
    );
}

#[test]
fn a_float_tiff_gives_each_page() {
    assert_eq!(
        values(
            "a.TIFF",
            &float_tiff(&[vec![-1.5; 64], vec![1e-30; 64]]),
            &ReadOptions::default()
        ),
        [[-1.5; 64], [f64::from(1e-30f32); 64]].concat()
    );
}

#[test]
fn what_is_ambiguous_names_the_option_that_settles_it() {
    let image = npy("|u1", false, &[8, 8], &ramp(64));
    let both = npz(&[("train", image.clone()), ("test", image.clone())]);
    assert_refused("a.npz", &both, "--variable");
    assert_eq!(
        values(
            "a.npz",
            &both,
            &ReadOptions {
                variable: Some("test".into()),
                ..ReadOptions::default()
            }
        ),
        ramp(64)
    );
    assert_eq!(
        values(
            "a.npz",
            &npz(&[("labels", npy("<i8", false, &[9], &ramp(9))), ("x", image)]),
            &ReadOptions::default()
        ),
        ramp(64)
    );
    assert_refused("a.mat", &mat(&[8, 9, 10], &ramp(720)), "--axes");
    assert_refused(
        "a.npy",
        &npy("|u1", false, &[32, 32, 6], &ramp(6144)),
        "--axes",
    );
    assert_refused(
        "a.npy",
        &npy("|u1", false, &[20, 20, 9], &ramp(3600)),
        "--axes",
    );
    assert_refused(
        "a.npy",
        &npy("|u1", false, &[8, 8, 4], &ramp(256)),
        "--channel",
    );
    assert_refused("a.raw", &[1; 64], "--raw");
}

#[test]
fn unusable_files_are_refused_by_their_cause() {
    assert_refused("a.png", b"", "empty");
    assert_refused("a.png", b"<html>not found</html>", "content is not");
    assert_refused("a.heic", b"ftyp", "not supported");
    assert_refused("a.mat", &[0; 200], "version 4");
    assert_refused(
        "a.npy",
        &npy("<c8", false, &[8, 8], &[]),
        "not real numbers",
    );
    assert_refused(
        "a.npy",
        &npy("<f8", false, &[200_000, 200_000], &[]),
        "too large",
    );
    assert_refused(
        "a.npy",
        &npy("<f8", false, &[1 << 40, 1 << 14, 1 << 14], &[]),
        "truncated",
    );
    assert_refused(
        "a.npy",
        &npy("<i8", false, &[1, 1], &[1e18]),
        "subtract their offset",
    );
    assert_refused("a.pgm", b"P5 200000 200000 255\n\0", "too large");
}

#[test]
fn folders_are_searched_as_people_leave_them() {
    let folder = tempfile::tempdir().unwrap();
    for name in [
        "b/deep/Ünï code.PNG",
        "a.tif",
        ".DS_Store",
        "._a.tif",
        "notes.txt",
        "__MACOSX/a.tif",
        ".cache/c.png",
    ] {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), "x").unwrap();
    }
    let found = discover(
        &[folder.path(), &folder.path().join("b/../a.tif")],
        &ReadOptions::default(),
    )
    .unwrap();
    assert_eq!(
        found.iter().map(Source::name).collect::<Vec<_>>(),
        ["a.tif", "b/deep/Ünï code.PNG"].map(|name| folder.path().join(name).display().to_string())
    );
}
