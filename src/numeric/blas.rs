//! Dense products by libtorch, on memory that Rust owns. The crate's only `unsafe`.
//!
//! Sound because each borrowed tensor is made and dropped inside one call, which holds the borrow
//! of its slice; shapes are checked against slice lengths; and only the output is written to.

#![allow(unsafe_code)]

use super::Rows;
use multiversion::multiversion;
use tch::{Device, Kind, Tensor};

/// # Safety
/// `data` must point to `rows * columns` floats that outlive the tensor.
unsafe fn borrowed(data: *const f32, rows: usize, columns: usize) -> Tensor {
    let size = [rows as i64, columns as i64];
    unsafe { Tensor::from_blob(data.cast(), &size, &[size[1], 1], Kind::Float, Device::Cpu) }
}

/// Writes `a b` to `out`, with either operand transposed first where its flag is set.
pub(super) fn multiply(out: &mut [f32], a: (Rows, bool), b: (Rows, bool)) {
    if out.is_empty() || a.0.data.is_empty() {
        return out.fill(0.0);
    }
    let [a, b] = [a, b].map(|(rows, transposed)| {
        assert_eq!(rows.data.len(), rows.count * rows.width);
        let tensor = unsafe { borrowed(rows.data.as_ptr(), rows.count, rows.width) };
        if transposed { tensor.tr() } else { tensor }
    });
    let rows = a.size()[0] as usize;
    let columns = b.size()[1] as usize;
    assert_eq!(out.len(), rows * columns);
    let target = unsafe { borrowed(out.as_mut_ptr(), rows, columns) };
    let _ = a.mm_out(&target, &b);
}

/// The inner product. The lanes are fixed, so every instruction set sums in the same order.
#[multiversion(targets = "simd")]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let (a_chunks, a_rest) = a.as_chunks::<16>();
    let (b_chunks, b_rest) = b.as_chunks::<16>();
    let mut lanes = [0.0; 16];
    for (x, y) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..16 {
            lanes[lane] += x[lane] * y[lane];
        }
    }
    lanes.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(x, y)| x * y).sum::<f32>()
}
