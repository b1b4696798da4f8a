//! Picks and orders samples, in the same way on every platform.

use glam::DVec3;

/// At most `count` of the items, evenly spread.
pub fn spread<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let (length, count) = (items.len() as u64, count.min(items.len()) as u64);
    (0..count).map(move |step| {
        let (start, end) = (step * length / count, (step + 1) * length / count);
        &items[start as usize + (scatter(step as usize).z * (end - start) as f64) as usize]
    })
}

/// A point in the unit cube, from a low-discrepancy sequence (Roberts 2018, "The Unreasonable
/// Effectiveness of Quasirandom Sequences"). Even steps would fall in time with a regular mesh.
pub fn scatter(step: usize) -> DVec3 {
    const STRIDES: DVec3 = DVec3::new(0.819_172_513_4, 0.671_043_606_7, 0.549_700_477_9);
    (0.5 + STRIDES * step as f64).fract()
}

/// The indices of `count` items, each drawn with a chance in proportion to its weight, by
/// stratified sampling.
pub fn draw(weights: &[f64], count: usize) -> Vec<usize> {
    let stride = weights.iter().sum::<f64>() / count as f64;
    let (mut drawn, mut sum) = (Vec::new(), 0.0);
    for (index, weight) in weights.iter().enumerate() {
        sum += weight;
        while drawn.len() < count && sum > (drawn.len() as f64 + scatter(drawn.len()).y) * stride {
            drawn.push(index);
        }
    }
    drawn
}

/// An integer that sorts as a length does. Anything below zero counts as zero.
pub fn rank(length: f64) -> u64 {
    if length > 0.0 { length.to_bits() } else { 0 }
}
