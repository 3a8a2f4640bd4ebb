//! The reading options: their stored forms, and what they do to arrays.

use std::sync::Arc;

use mirate_formats::{
    Array, Cause, Interface, Nodata, ReadError, ReadOptions, Source, StoredImage,
};

fn read(
    shape: &[usize],
    values: &[f64],
    options: &ReadOptions,
) -> Result<Vec<StoredImage>, ReadError> {
    let source = Source::Array("a".into(), Arc::new(Array::from_values(shape, values)?));
    let mut images = Vec::new();
    source.read(options, &mut |image| images.push(image))?;
    Ok(images)
}

#[test]
fn nodata_is_stored_as_it_was_written() {
    let forms = [
        ("null", Nodata::Auto),
        ("-1.5", Nodata::Values(vec![-1.5])),
        ("[0.0,7.0]", Nodata::Values(vec![0.0, 7.0])),
        ("\"none\"", Nodata::None),
    ];
    for (json, nodata) in forms {
        assert_eq!(serde_json::from_str::<Nodata>(json).unwrap(), nodata);
        assert_eq!(serde_json::to_string(&nodata).unwrap(), json);
        assert_eq!(nodata.to_string().parse(), Ok(nodata));
    }
    assert!("0,none".parse::<Nodata>().is_err());
}

#[test]
fn an_image_tells_which_nodata_values_it_had() {
    let options = ReadOptions {
        nodata: Nodata::Values(vec![5.0, 2.0]),
        ..ReadOptions::default()
    };
    let mut image = read(&[1, 3], &[1.0, 2.0, 3.0], &options).unwrap().remove(0);
    assert_eq!(image.nodata_matched, [2.0]);
    image.mark_missing(&[3.0]);
    assert_eq!(format!("{:?}", image.into_values()), "[1.0, NaN, NaN]");
}

#[test]
fn advice_is_spelt_for_each_interface() {
    let error = read(&[2, 3, 8, 8], &[0.0; 384], &ReadOptions::default()).unwrap_err();
    std::assert_matches!(error.cause, Cause::AmbiguousAxes { .. });
    assert!(error.message(Interface::Command).contains("--axes ncyx"));
    assert!(error.message(Interface::Python).contains("axes=\"ncyx\""));
}
