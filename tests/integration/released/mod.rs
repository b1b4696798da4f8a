//! What release 0.1 promised: its files open whole, and the programs of its manual still work.

mod inventory;
#[rustfmt::skip]
mod manual;
mod names;
mod programs;
mod recordings;
mod scenes;
mod snapshots;

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("tests/data/version-1/{name}")).unwrap()
}
