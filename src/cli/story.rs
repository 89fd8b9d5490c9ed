//! The commands that relate features and links to an outcome.

use crate::table::Format;
use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn dispatch(command: Command, _format: Format) -> Result<()> {
    match command {}
}
