//! Dead leaves: shaded, textured ellipses that cover each other, with sizes from a power law.

use std::f32::consts::TAU;

use mirate_test_support::simulate::Rng;
use rand::RngExt;

use super::canvas::Canvas;
use super::{log_uniform, normal};

/// The side of the texture that leaves are cut from.
const TEXTURE_SIDE: usize = 256;

/// What the leaves of one scene have in common.
struct Style {
    least_radius: f32,
    elongation: f32,
    contrast: f32,
    roughness: f32,
    /// The share of leaves that stand upright or lie flat, as in buildings and grass.
    aligned: f64,
    texture: Canvas,
}

struct Leaf {
    centre: [f32; 2],
    radii: [f32; 2],
    angle: f32,
    log_brightness: f32,
    shading: [f32; 2],
    roughness: f32,
    /// Texture pixels for each pixel, along the leaf and across it.
    grain: [f32; 2],
    /// The frequency of its stripes, if it has any.
    stripes: Option<f32>,
}

/// The radiance of a scene.
pub fn dead_leaves(side: usize, rng: &mut Rng) -> Canvas {
    let style = Style::random(rng);
    let mut log_radiance = Canvas::from_fn(side, |_, _| 0.0);
    Leaf::random(&style, side, 4.0 * side as f32, rng).paint(&style, &mut log_radiance);
    let mut area_left = log_uniform(rng, 0.3, 4.0) * (side * side) as f32;
    while area_left > 0.0 {
        // A density of 1/r³ makes the picture the same at every scale.
        let radius = (style.least_radius / rng.random::<f32>().sqrt()).min(side as f32);
        Leaf::random(&style, side, radius, rng).paint(&style, &mut log_radiance);
        area_left -= 3.0 * radius * radius;
    }
    for _ in 0..rng.random_range(0..3) {
        let radius = rng.random_range(0.15..0.5) * side as f32;
        Leaf::random(&style, side, radius, rng).paint(&style, &mut log_radiance);
    }
    log_radiance.map(f32::exp)
}

/// Noise with a power-law spectrum of random slope.
pub fn texture(side: usize, rng: &mut Rng) -> Canvas {
    let slope = rng.random_range(-0.3..0.7);
    let mut texture = Canvas::from_fn(side, |_, _| 0.0);
    for scale in [0.6f32, 1.3, 3.0, 7.0] {
        let octave = Canvas::white_noise(side, rng)
            .blurred([scale; 2])
            .normalised();
        texture = texture.plus(scale.powf(slope), &octave);
    }
    texture.normalised()
}

impl Style {
    fn random(rng: &mut Rng) -> Self {
        // A varying contrast makes the texture's tails heavy.
        let envelope = texture(TEXTURE_SIDE, rng).blurred([2.0; 2]).normalised();
        let unevenness = rng.random_range(0.0..0.7);
        let plain = texture(TEXTURE_SIDE, rng);
        let value =
            |row, column| plain.at(row, column) * (unevenness * envelope.at(row, column)).exp();
        Self {
            least_radius: log_uniform(rng, 1.0, 12.0),
            elongation: rng.random_range(0.2..1.3),
            contrast: log_uniform(rng, 0.2, 0.9),
            roughness: log_uniform(rng, 0.02, 0.3),
            aligned: rng.random::<f64>().powi(2),
            texture: Canvas::from_fn(TEXTURE_SIDE, value).normalised(),
        }
    }
}

impl Leaf {
    fn random(style: &Style, side: usize, radius: f32, rng: &mut Rng) -> Self {
        let stretch = (style.elongation * normal(rng).abs()).exp();
        let grain = log_uniform(rng, 0.15, 0.9);
        let angle = match rng.random_bool(style.aligned) {
            true => TAU / 4.0 * f32::from(rng.random::<bool>()) + 0.1 * normal(rng),
            false => rng.random_range(0.0..TAU),
        };
        Self {
            centre: [(); 2].map(|()| rng.random_range(0.0..side as f32)),
            radii: [radius * stretch, radius / stretch],
            angle,
            log_brightness: style.contrast * normal(rng),
            shading: [(); 2].map(|()| 0.3 * style.contrast * normal(rng)),
            roughness: style.roughness * (1.1 * normal(rng) - 0.6).min(1.2).exp(),
            grain: [grain / log_uniform(rng, 1.0, 6.0), grain],
            stripes: rng.random_bool(0.05).then(|| log_uniform(rng, 0.1, 1.2)),
        }
    }

    fn paint(&self, style: &Style, canvas: &mut Canvas) {
        let (sine, cosine) = self.angle.sin_cos();
        let [length, breadth] = self.radii;
        let span = |centre: f32, reach: f32| {
            (centre - reach) as usize..canvas.side.min((centre + reach) as usize + 2)
        };
        let rows = span(self.centre[0], (length * sine).hypot(breadth * cosine));
        let columns = span(self.centre[1], (length * cosine).hypot(breadth * sine));
        for (row, column) in itertools::iproduct!(rows, columns) {
            let y = row as f32 - self.centre[0];
            let x = column as f32 - self.centre[1];
            let along = x * cosine + y * sine;
            let across = y * cosine - x * sine;
            let distance = ((along / length).powi(2) + (across / breadth).powi(2)).sqrt();
            let cover = ((1.0 - distance) * breadth + 0.5).min(1.0);
            if cover > 0.0 {
                let value = &mut canvas.values[row * canvas.side + column];
                *value += cover * (self.log_radiance(style, along, across) - *value);
            }
        }
    }

    fn log_radiance(&self, style: &Style, along: f32, across: f32) -> f32 {
        let shade =
            self.shading[0] * along / self.radii[0] + self.shading[1] * across / self.radii[1];
        let texture = style.texture.between(
            self.centre[1] + along * self.grain[0],
            self.centre[0] + across * self.grain[1],
        );
        let stripes = self
            .stripes
            .map_or(0.0, |frequency| 2.0 * (frequency * across).sin());
        self.log_brightness + shade + self.roughness * (texture + stripes)
    }
}
