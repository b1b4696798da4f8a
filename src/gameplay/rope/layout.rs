//! The shape in which a rope starts.

use std::f64::consts::TAU;

use glam::{DVec2, Vec3};

/// The end points of straight links of these lengths, laid from `from` to `to` with the slack towards the unit vector
/// `down`. The first link is the massless lead, and the rest are equal.
pub fn lay_out(links: &[f64], from: Vec3, to: Vec3, down: Vec3) -> Vec<Vec3> {
    let (gap, up) = ((to - from).as_dvec3(), -down.as_dvec3().normalize());
    let level = gap - up * gap.dot(up);
    // If the gap is vertical, what is left in `level` is rounding error, and may not be horizontal.
    let across = match level.length() > 1e-6 * gap.length() {
        true => level.normalize(),
        false => up.any_orthonormal_vector(),
    };
    let span = DVec2::new(gap.dot(across), gap.dot(up));
    let length: f64 = links.iter().sum();
    let steps = if span.length() >= length * (1.0 - 1e-6) {
        links.iter().map(|link| span * (link / length)).collect()
    } else {
        hang(links, span).unwrap_or_else(|| bow(links, span))
    };
    let reached = steps.iter().scan(DVec2::ZERO, |sum, step| {
        *sum += *step;
        Some(from + (across * sum.x + up * sum.y).as_vec3())
    });
    std::iter::once(from).chain(reached).collect()
}

/// The links hanging at rest under their weight, as a catenary. `None` if they would fold onto each other.
fn hang(links: &[f64], span: DVec2) -> Option<Vec<DVec2>> {
    // Each link lies along the tension at its middle. The horizontal tension is the same in all links, and the
    // vertical tension grows by the weight of each link passed. Forces are in units of a segment's weight.
    let steps = |level: f64, upright: f64| {
        links.iter().enumerate().map(move |(index, link)| {
            let passed = (index as f64 - 0.5).max(0.0);
            DVec2::new(level, upright + passed).normalize() * *link
        })
    };
    let upright_for = |level: f64| {
        let ends_low = |force| steps(level, libm::sinh(force)).sum::<DVec2>().y < span.y;
        libm::sinh(bisect(-25.0, 25.0, ends_low))
    };
    let rest = |level: f64| steps(level, upright_for(level));
    let ends_near = |force| rest(libm::exp(force)).sum::<DVec2>().x < span.x;
    let steps: Vec<_> = rest(libm::exp(bisect(-10.0, 15.0, ends_near))).collect();
    let arrives = steps.iter().sum::<DVec2>().distance(span) < 1e-4 * links[0];
    let folds = steps.windows(2).any(|pair| pair[0].dot(pair[1]) < 0.0);
    (arrives && !folds).then_some(steps)
}

/// The links as chords of one circle, which keeps them apart however near the ends are.
fn bow(links: &[f64], span: DVec2) -> Vec<DVec2> {
    let angle = |link: f64, curvature: f64| 2.0 * libm::asin((0.5 * link * curvature).min(1.0));
    let whole = |curvature| links.iter().map(|&it| angle(it, curvature)).sum::<f64>();
    let curvature = bisect(0.0, 2.0 / links[1], |curvature| {
        let whole = whole(curvature);
        whole < TAU && 2.0 * libm::sin(0.5 * whole) > span.length() * curvature
    });
    let chord = span.normalize_or(DVec2::X);
    let mut heading = -0.5 * whole(curvature);
    let step = |&link: &f64| {
        let turn = angle(link, curvature);
        let (sine, cosine) = libm::sincos(heading + 0.5 * turn);
        heading += turn;
        chord.rotate(DVec2::new(cosine, sine)) * link
    };
    links.iter().map(step).collect()
}

/// The value at which `is_low` changes from true to false.
fn bisect(mut low: f64, mut high: f64, is_low: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..40 {
        let middle = low.midpoint(high);
        *(if is_low(middle) { &mut low } else { &mut high }) = middle;
    }
    low.midpoint(high)
}
