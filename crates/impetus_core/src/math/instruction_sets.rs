//! The instruction sets that SIMD code is compiled for, and the choice between them at run time.
//!
//! | Set | Lanes | In |
//! | --- | --- | --- |
//! | [`baseline`] | 8 | two registers of SSE2, NEON or WebAssembly |
//! | [`eight_lanes`] | 8 | one of AVX2 |
//! | [`sixteen_lanes`] | 16 | one of AVX-512 |

#![allow(unsafe_code)]

use std::marker::PhantomData;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x4};

/// An instruction set that this processor has, and its vectors.
///
/// Processors shuffle fastest within *quads* of four floats. So records are transposed quad by quad.
pub trait Lanes: Copy + Default + Send + Sync + 'static {
    type Simd: Simd;
    type Floats: SimdFloat<Self::Simd, Element = f32>
        + SimdSplit<Self::Simd, Split = Self::HalfOfFloats>
        + SimdWiden<Self::Simd, Widened = Self::Doubles>;
    type HalfOfFloats: SimdFloat<Self::Simd, Element = f32>
        + SimdCombine<Self::Simd, Combined = Self::Floats>;
    type Doubles: SimdFloat<Self::Simd, Element = f64>
        + SimdNarrow<Self::Simd, Narrowed = Self::Floats>;

    /// How many floats a vector holds.
    const COUNT: usize = Self::Floats::LEN;

    fn simd() -> Self::Simd;
    /// Takes as many records as fill a vector. Their first quads come first, and then their second ones.
    fn pack(records: [f32x8<Self::Simd>; 2]) -> Self::Floats;
    fn unpack(floats: Self::Floats) -> [f32x8<Self::Simd>; 2];
    /// Interleaves each quad of one with the same quad of the other.
    fn zip_quads(a: Self::Floats, b: Self::Floats) -> [Self::Floats; 2];
}

/// The instructions that the build's target guarantees.
pub fn baseline() -> impl Lanes {
    cfg_select! {
        target_feature = "sse2" => Eight::<fearless_simd::Sse2>::default(),
        all(target_arch = "aarch64", target_feature = "neon") => Eight::<fearless_simd::Neon>::default(),
        target_feature = "simd128" => Eight::<fearless_simd::WasmSimd128>::default(),
        _ => Eight::<fearless_simd::Fallback>::default(),
    }
}

/// Eight lanes in one register, if this processor has such.
pub fn eight_lanes() -> Option<impl Lanes> {
    cfg_select! {
        target_arch = "x86_64" => fearless_simd::Level::new().as_avx2().map(|_| Eight::<fearless_simd::Avx2>::default()),
        _ => None::<()>.map(|()| baseline()),
    }
}

/// The same for sixteen.
pub fn sixteen_lanes() -> Option<impl Lanes> {
    cfg_select! {
        target_arch = "x86_64" => fearless_simd::Level::new().as_avx512().map(|_| x86::Sixteen),
        _ => None::<()>.map(|()| baseline()),
    }
}

/// # Safety
/// The processor has the instructions that `S` stands for.
#[inline(always)]
unsafe fn token<S: Simd>() -> S {
    const { assert!(size_of::<S>() == 0) };
    // SAFETY: it is empty, and the caller vouches for what it means.
    unsafe { std::mem::zeroed() }
}

#[derive(Clone, Copy)]
struct Eight<S>(PhantomData<S>);

impl<S> Default for Eight<S> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<S: Simd> Lanes for Eight<S> {
    type Simd = S;
    type Floats = f32x8<S>;
    type HalfOfFloats = fearless_simd::f32x4<S>;
    type Doubles = f64x4<S>;

    #[inline(always)]
    fn simd() -> S {
        // SAFETY: the type is private, and leaves this module only for the baseline or after detection.
        unsafe { token() }
    }

    #[inline(always)]
    fn pack(records: [f32x8<S>; 2]) -> f32x8<S> {
        records[0]
    }

    #[inline(always)]
    fn unpack(floats: f32x8<S>) -> [f32x8<S>; 2] {
        [floats; 2]
    }

    #[inline(always)]
    fn zip_quads(a: f32x8<S>, b: f32x8<S>) -> [f32x8<S>; 2] {
        let simd = Self::simd();
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = simd.level().as_avx2() {
            let [low, high] = x86::zip_quads_avx2(avx2, a.to_array(), b.to_array());
            return [f32x8::load_array(simd, low), f32x8::load_array(simd, high)];
        }
        let ((a, b), (c, d)) = (a.split(), b.split());
        [
            simd.combine_f32x4(a.zip_low(c), b.zip_low(d)),
            simd.combine_f32x4(a.zip_high(c), b.zip_high(d)),
        ]
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{
        _mm256_unpackhi_ps, _mm256_unpacklo_ps, _mm512_shuffle_f32x4, _mm512_unpackhi_ps,
        _mm512_unpacklo_ps,
    };

    use fearless_simd::prelude::*;
    use fearless_simd::{Avx512, f32x8, f32x16, f64x8, kernel};

    #[derive(Clone, Copy, Default)]
    pub struct Sixteen;

    impl super::Lanes for Sixteen {
        type Simd = Avx512;
        type Floats = f32x16<Avx512>;
        type HalfOfFloats = f32x8<Avx512>;
        type Doubles = f64x8<Avx512>;

        #[inline(always)]
        fn simd() -> Avx512 {
            // SAFETY: the type leaves the parent module only after detection.
            unsafe { super::token() }
        }

        #[inline(always)]
        fn pack([first, second]: [f32x8<Avx512>; 2]) -> f32x16<Avx512> {
            swap_middle_quads(Self::simd(), first.combine(second))
        }

        #[inline(always)]
        fn unpack(floats: f32x16<Avx512>) -> [f32x8<Avx512>; 2] {
            swap_middle_quads(Self::simd(), floats).split().into()
        }

        #[inline(always)]
        fn zip_quads(a: f32x16<Avx512>, b: f32x16<Avx512>) -> [f32x16<Avx512>; 2] {
            zip_quads_avx512(Self::simd(), a, b)
        }
    }

    kernel!(
        #[inline(always)]
        pub fn zip_quads_avx2(avx2: Avx2, a: [f32; 8], b: [f32; 8]) -> [[f32; 8]; 2] {
            let a = f32x8::load_array(avx2, a).into();
            let b = f32x8::load_array(avx2, b).into();
            let low: f32x8<_> = _mm256_unpacklo_ps(a, b).simd_into(avx2);
            let high: f32x8<_> = _mm256_unpackhi_ps(a, b).simd_into(avx2);
            [low.to_array(), high.to_array()]
        }
    );

    kernel!(
        #[inline(always)]
        fn zip_quads_avx512(
            avx512: Avx512,
            a: f32x16<Avx512>,
            b: f32x16<Avx512>,
        ) -> [f32x16<Avx512>; 2] {
            [
                _mm512_unpacklo_ps(a.into(), b.into()).simd_into(avx512),
                _mm512_unpackhi_ps(a.into(), b.into()).simd_into(avx512),
            ]
        }
    );

    kernel!(
        #[inline(always)]
        fn swap_middle_quads(avx512: Avx512, floats: f32x16<Avx512>) -> f32x16<Avx512> {
            _mm512_shuffle_f32x4::<0b11_01_10_00>(floats.into(), floats.into()).simd_into(avx512)
        }
    );
}
