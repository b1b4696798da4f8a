//! The factorisation `A = L D Lᵀ` of a symmetric, positive matrix that is stored by its skyline (Jennings 1966, "A
//! compact storage scheme for the solution of symmetric linear simultaneous equations").
//!
//! A row of L begins where that of A does. So a chain, whose rows are all short, takes linear time.

/// Solves `A x = b` in place. Row `i` is zero before the column `starts[i]`, and `entry` gives the rest of it, up to
/// the diagonal.
pub fn solve(starts: &[usize], entry: impl Fn(usize, usize) -> f64, x: &mut [f64]) {
    let mut lower = Vec::<Vec<f64>>::with_capacity(x.len());
    let mut inverse_pivots = Vec::<f64>::with_capacity(x.len());
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for (i, &start) in starts.iter().enumerate() {
        // It holds the row of L D at first.
        let mut row = Vec::with_capacity(i - start);
        for j in start..i {
            let from = start.max(starts[j]);
            let known = dot(&row[from - start..], &lower[j][from - starts[j]..]);
            row.push(entry(i, j) - known);
        }
        let mut pivot = entry(i, i);
        for (value, inverse) in row.iter_mut().zip(&inverse_pivots[start..]) {
            pivot -= *value * *value * inverse;
            *value *= inverse;
        }
        inverse_pivots.push(if pivot > 0.0 { pivot.recip() } else { 0.0 });
        x[i] -= dot(&row, &x[start..i]);
        lower.push(row);
    }
    for (value, inverse) in x.iter_mut().zip(inverse_pivots) {
        *value *= inverse;
    }
    for (i, row) in lower.iter().enumerate().rev() {
        let known = x[i];
        for (value, factor) in x[starts[i]..i].iter_mut().zip(row) {
            *value -= factor * known;
        }
    }
}

/// About how many multiplications that takes.
pub fn cost(starts: &[usize]) -> usize {
    let widths = starts.iter().enumerate().map(|(i, start)| i - start);
    widths.fold(0, |sum, it| sum.saturating_add(it.saturating_mul(it) / 2))
}
