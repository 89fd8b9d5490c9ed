//! Dense products by libtorch, on memory that Rust owns. The crate's only `unsafe`.
//!
//! Sound because each borrowed tensor is made and dropped inside one call, which holds the borrow
//! of its slice; shapes are checked against slice lengths; and only the output is written to.

#![allow(unsafe_code)]

use super::Rows;
use multiversion::multiversion;
use tch::{Device, Kind, Tensor};

/// As many floats as the widest vector register holds.
const LANES: usize = 16;

/// # Safety
/// `data` must point to `rows * columns` floats that outlive the tensor.
unsafe fn borrowed(data: *const f32, rows: usize, columns: usize) -> Tensor {
    let size = [rows as i64, columns as i64];
    unsafe { Tensor::from_blob(data.cast(), &size, &[size[1], 1], Kind::Float, Device::Cpu) }
}

/// One side of a product.
#[derive(Clone, Copy)]
pub(super) enum Factor<'a> {
    Plain(Rows<'a>),
    Transposed(Rows<'a>),
}

impl<'a> Factor<'a> {
    fn rows(self) -> Rows<'a> {
        let (Self::Plain(rows) | Self::Transposed(rows)) = self;
        rows
    }
}

/// Writes `left right` to `out`.
pub(super) fn multiply(out: &mut [f32], left: Factor, right: Factor) {
    if out.is_empty() || left.rows().data.is_empty() {
        return out.fill(0.0);
    }
    let [left, right] = [left, right].map(|factor| {
        let rows = factor.rows();
        assert_eq!(rows.data.len(), rows.count * rows.width);
        let tensor = unsafe { borrowed(rows.data.as_ptr(), rows.count, rows.width) };
        if let Factor::Transposed(_) = factor { tensor.tr() } else { tensor }
    });
    let rows = left.size()[0] as usize;
    let columns = right.size()[1] as usize;
    assert_eq!(out.len(), rows * columns);
    let target = unsafe { borrowed(out.as_mut_ptr(), rows, columns) };
    let _ = left.mm_out(&target, &right);
}

/// The inner product. The lanes are fixed, so every instruction set sums in the same order.
#[multiversion(targets = "simd")]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b.as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for (x, y) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            lanes[lane] += x[lane] * y[lane];
        }
    }
    lanes.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(x, y)| x * y).sum::<f32>()
}
