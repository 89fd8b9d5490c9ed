//! SHA-256 digests, as hexadecimal text.

use serde::Serialize;
use sha2::{Digest, Sha256};
use std::io::{BufWriter, Write};

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Of a value's serialised form.
pub fn fingerprint(value: &impl Serialize) -> String {
    let mut buffered = BufWriter::new(Hashing::new(std::io::sink()));
    rmp_serde::encode::write(&mut buffered, value).expect("hashing cannot fail");
    buffered.into_inner().ok().expect("hashing cannot fail").finish()
}

/// Digests what is written through it.
pub struct Hashing<W> {
    out: W,
    digest: Sha256,
}

impl<W> Hashing<W> {
    pub fn new(out: W) -> Self {
        Self { out, digest: Sha256::new() }
    }

    pub fn finish(self) -> String {
        hex::encode(self.digest.finalize())
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.digest.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.out.flush()
    }
}
