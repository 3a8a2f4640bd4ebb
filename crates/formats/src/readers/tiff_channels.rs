//! What ImageJ, OME and tifffile say in a TIFF's description about its pages.

/// Pages that take turns between channels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Channels {
    pub count: usize,
    /// The pages in a row that belong to one channel.
    run: usize,
}

impl Channels {
    /// The channels that a description declares, if there are several.
    pub fn declared(description: &str) -> Option<Self> {
        let (count, run, pages) = if description.starts_with("ImageJ") {
            // Channels always run fastest.
            (
                imagej(description, "channels")?,
                1,
                imagej(description, "images")?,
            )
        } else {
            let size = |axis: char| {
                ome(description, &format!("Size{axis}"))?
                    .parse::<usize>()
                    .ok()
                    .filter(|size| (1..1 << 20).contains(size))
            };
            let faster = ome(description, "DimensionOrder")?
                .strip_prefix("XY")?
                .chars()
                .take_while(|&axis| axis != 'C')
                .take(2);
            (
                size('C')?,
                faster.map(size).product::<Option<usize>>()?,
                size('C')? * size('Z')? * size('T')?,
            )
        };
        // tifffile labels a plain stack as channels; as with arrays, more than 4 are images.
        (count > 1 && (count <= 4 || count < pages)).then_some(Self { count, run })
    }

    pub fn of_page(self, page: usize) -> usize {
        page / self.run % self.count
    }
}

/// Whether the description promises images that follow the first without a directory of their own,
/// as in ImageJ's stacks of over 4 GB.
pub(super) fn promises_more(description: &str) -> bool {
    description.contains("\"truncated\": true")
        || (description.starts_with("ImageJ") && imagej(description, "images") > Some(1))
}

fn imagej(description: &str, key: &str) -> Option<usize> {
    description
        .lines()
        .find_map(|line| line.strip_prefix(key)?.strip_prefix('=')?.parse().ok())
}

fn ome<'a>(description: &'a str, attribute: &str) -> Option<&'a str> {
    Some(
        description
            .split_once(&format!(" {attribute}=\""))?
            .1
            .split_once('"')?
            .0,
    )
}
