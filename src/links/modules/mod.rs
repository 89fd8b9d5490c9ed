//! Modules: groups of one view's features that follow one signal, and the links between signals.

mod catalogue;
mod evidence;
mod linking;
mod mixture;
mod seeds;

pub use catalogue::{Catalogue, Member, Module, ModuleLink};
pub(super) use linking::link_probabilities;
pub(super) use mixture::Modules;
