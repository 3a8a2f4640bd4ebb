//! A few grey photographs that are built in. `demo/README.md` credits them.

use mirate_formats::Source;

/// Seven small photographs, CC0 or in the public domain.
pub fn demo() -> Vec<Source> {
    macro_rules! embedded {
        ($($name:literal),*) => { vec![$(Source::Embedded($name, include_bytes!(concat!("../demo/", $name)))),*] };
    }
    embedded!(
        "astronaut.png",
        "brick.png",
        "camera.png",
        "chelsea.png",
        "coffee.png",
        "grass.png",
        "gravel.png"
    )
}
